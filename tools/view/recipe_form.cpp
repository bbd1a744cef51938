#include "tools/view/recipe_form.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/overloaded.hpp"
#include "pipeline/config/sections.hpp"
#include "stages/registry.hpp"
#include "tools/results/result_facts.hpp"

namespace centerburst::view {
namespace {

constexpr std::size_t most_title_bytes = 200;

/// The keys of `input` that say which samples there are.
std::vector<std::string_view> fixed_keys(const Options& input) {
  std::vector<std::string_view> keys{"path", "frames", "sweeps", "dataset", "processing"};
  // The files of sweeps have been stacked by these.
  if (location_key(input) == "sweeps") keys.insert(keys.end(), {"opd_axis", "sweep_axis"});
  return keys;
}

constexpr std::array<std::string_view, 2> keys_of_source{"path", "dataset"};

bool is_among(std::span<const std::string_view> keys, std::string_view key) {
  return std::ranges::count(keys, key) > 0;
}

const char* control_for(OptionType type) {
  using enum OptionType;
  switch (type) {
    case boolean:
      return "boolean";
    case integer:
      return "integer";
    case real:
    case positive_real:
      return "real";
    case choice:
      return "choice";
    case choices:
      return "choices";
    case index_range:
    case integers:
    case reals:
      return "list";
    case source:
    case group:
      return "map";
    case text:
    case path:
      break;
  }
  return "text";
}

Json describe_options(const std::vector<OptionSpec>& options,
                      std::span<const std::string_view> left_out = {}) {
  std::vector<Json> described;
  for (const OptionSpec& option : options) {
    if (is_among(left_out, option.name)) continue;
    described.push_back(
        Json::object({{"name", option.name},
                      {"control", control_for(option.type)},
                      {"help", option.help},
                      {"values", option.describe_values()},
                      {"fallback", option.fallback},
                      {"choices", Json::array_of(option.choices)},
                      {"min", option.min},
                      {"max", option.max},
                      {"counts_samples", option.counts_samples},
                      {"alternative", option.alternative},
                      {"takes_source", option.takes_source()},
                      {"may_repeat", option.may_repeat},
                      {"members", describe_options(option.members, keys_of_source)}}));
  }
  return Json::array(described);
}

Json describe_stage_types() {
  std::vector<Json> described;
  for (const StageType& type : stage_types()) {
    // The program has no function to call.
    if (type.name == "callback") continue;
    std::vector<Json> earlier;
    for (const StageType& other : stage_types()) {
      if (may_follow(type, other)) earlier.emplace_back(other.name);
    }
    described.push_back(Json::object({{"name", type.name},
                                      {"summary", type.summary},
                                      {"at_most_once", type.at_most_once},
                                      {"may_follow", Json::array(earlier)},
                                      {"options", describe_options(type.options)}}));
  }
  return Json::array(described);
}

Json describe_arrays(const GrantedFiles& files) {
  std::vector<Json> described;
  for (const auto& [location, dataset, cube] : files.arrays()) {
    described.push_back(Json::object(
        {{"file", clipped(std::filesystem::path(location).filename().string(), most_title_bytes)},
         {"dataset", clipped(dataset, most_title_bytes)},
         {"shape", Json::array_of(cube->info().shape)}}));
  }
  return Json::array(described);
}

/// Those that are not the defaults.
std::vector<Json::Member> values_of(const Options& options, const GrantedFiles& files,
                                    std::span<const std::string_view> left_out = {}) {
  const Overloaded to_json{[](std::monostate) { return Json(); },
                           [](IndexRange range) {
                             return Json::array({range.first, range.last});
                           },
                           []<class T>(const std::vector<T>& list) { return Json::array_of(list); },
                           [](const auto& value) { return Json(value); }};
  std::vector<Json::Member> members;
  for (const auto& [spec, value, place, sources, is_given, attribute] : options.entries()) {
    if (is_among(left_out, spec->name)) continue;
    // Its number would be wrong for another array.
    if (!attribute.empty()) {
      members.push_back({spec->name, Json::object(values_of(attribute.front(), files))});
      continue;
    }
    // A source that is not given is a copy, which the engine makes again.
    if (!sources.empty() && is_given) {
      std::vector<Json> maps;
      for (const Options& source : sources) {
        std::vector<Json::Member> own = values_of(source, files, keys_of_source);
        if (spec->takes_source()) own.push_back({"path", files.number_of(source)});
        maps.push_back(Json::object(own));
      }
      members.push_back({spec->name, spec->may_repeat ? Json::array(maps) : maps.front()});
    }
    if (std::holds_alternative<std::monostate>(value)) continue;
    const Json text = std::visit(to_json, value);
    // A vendor's file may have set these. What a source's array has set is that array's alone.
    const bool is_from_file = (options.name() == "input" || options.name() == "instrument") &&
                              text.text() != spec->fallback;
    if (is_given || is_from_file) members.push_back({spec->name, text});
  }
  return members;
}

void place_all(ConfigNode& node, const std::string& place) {
  node.origin = {place, {}};
  for (ConfigNode& child : node.children) place_all(child, place);
}

/// Turns the number that the page has given into the array's names.
void name_source(Options& source, const GrantedFiles& files) {
  const std::string given = source.find<std::string>("path").value_or("");
  std::size_t number = files.arrays().size();
  const char* end = given.data() + given.size();
  if (std::from_chars(given.data(), end, number).ptr != end || number >= files.arrays().size())
    source.reject("is none of the arrays that restore view was started with. Choose one.");
  source.set("path", files.arrays()[number].location);
  source.set("dataset", files.arrays()[number].dataset);
}

Json recipe_json(const Config& config, const GrantedFiles& files, const std::vector<Json>& stages) {
  return Json::object(
      {{"input", Json::object(values_of(config.input, files, fixed_keys(config.input)))},
       {"instrument", Json::object(values_of(config.instrument, files))},
       {"stages", Json::array(stages)}});
}

/// A stage counts as implied if the config is the same without it.
Json describe_recipe(const Config& start, const GrantedFiles& files) {
  std::vector<Json> stages;
  for (const auto& [type, options] : start.stages)
    stages.push_back(Json::object({{type->name, Json::object(values_of(options, files))}}));
  const std::string wanted = start.resolved();
  for (std::size_t number = 0; number < stages.size(); ++number) {
    if (!values_of(start.stages[number].options, files).empty()) continue;
    std::vector<Json> fewer = stages;
    fewer[number] = {};
    try {
      Config config =
          config_of_recipe(parse_tree(recipe_json(start, files, fewer).text(), {}), start, files);
      const OpenedFiles filled_in(config, files.embedder());
      if (config.resolved() == wanted) stages = std::move(fewer);
    } catch (const Error&) {
      // Another stage needs it.
      continue;
    }
  }
  return recipe_json(start, files, stages);
}

}  // namespace

Json describe_form(const Config& start, const GrantedFiles& files) {
  std::vector<Json> names;
  names.reserve(start.stages.size());
  for (const StageConfig& stage : start.stages) names.emplace_back(stage.type->name);
  return Json::object(
      {{"input", describe_options(input_section().options, fixed_keys(start.input))},
       {"instrument", describe_options(instrument_section().options)},
       {"stage_types", describe_stage_types()},
       {"arrays", describe_arrays(files)},
       {"recipe", describe_recipe(start, files)},
       {"stages", Json::array(names)}});
}

Config config_of_recipe(ConfigNode recipe, const Config& start, const GrantedFiles& files) {
  using Kind = ConfigNode::Kind;
  recipe.expect_keys({"input", "instrument", "stages"}, "the recipe");
  for (ConfigNode& section : recipe.children) {
    place_all(section, section.key);
    if (section.key != "stages") continue;
    for (std::size_t i = 0; i < section.children.size(); ++i)
      place_all(section.children[i], fmt::format("stage {}", i + 1));
  }
  const auto input = std::ranges::find(recipe.children, "input", &ConfigNode::key);
  if (input == recipe.children.end() || input->kind != Kind::map)
    recipe.reject("the recipe needs the map input.");
  const std::vector<std::string_view> fixed = fixed_keys(start.input);
  for (const ConfigNode& key : input->children) {
    if (is_among(fixed, key.key))
      key.reject(fmt::format("input.{} is fixed when restore view starts.", key.key));
  }
  for (const Options::Entry& entry : start.input.entries()) {
    const OptionValue& value = entry.value;
    if (!is_among(fixed, entry.spec->name) || std::holds_alternative<std::monostate>(value))
      continue;
    const auto* text = std::get_if<std::string>(&value);
    input->children.push_back({Kind::scalar,
                               std::string(entry.spec->name),
                               text != nullptr ? *text : std::to_string(std::get<Index>(value)),
                               {},
                               input->origin});
  }

  Config config = read_config(std::move(recipe));
  for (Options* source : config.sources()) name_source(*source, files);
  config.output = start.output;
  config.run = start.run;
  return config;
}

}  // namespace centerburst::view
