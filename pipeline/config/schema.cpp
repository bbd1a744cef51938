#include "pipeline/config/schema.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/limits.hpp"
#include "pipeline/config/sections.hpp"
#include "stages/registry.hpp"

namespace centerburst {
namespace {

using Members = std::vector<Json::Member>;

Json one_of(const std::vector<Json>& schemas) {
  return Json::object({{"anyOf", Json::array(schemas)}});
}
Json of_type(const char* type) { return Json::object({{"type", type}}); }
Json among(const std::vector<std::string_view>& names) {
  return Json::object({{"enum", Json::array_of(names)}});
}

/// YAML 1.1 takes 1e-4 for text, and a quoted number is one too.
Json number_schema(const OptionSpec& option, bool is_whole) {
  Members members{{"type", Json::array({is_whole ? "integer" : "number", "string"})},
                  {"pattern", R"(^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$)"}};
  if (option.type == OptionType::positive_real) members.push_back({"exclusiveMinimum", 0});
  if (std::isfinite(option.min)) members.push_back({"minimum", option.min});
  if (std::isfinite(option.max)) members.push_back({"maximum", option.max});
  return Json::object(members);
}

Json one_or_a_list(const Json& item) {
  return one_of({item, Json::object({{"type", "array"}, {"items", item}, {"minItems", 1}})});
}

Json map_schema(const std::vector<OptionSpec>& options, std::string_view summary);

Json source_schema(const OptionSpec& option) {
  return one_of({of_type("string"), map_schema(option.members, option.help)});
}

Json value_schema(const OptionSpec& option) {
  using enum OptionType;
  switch (option.type) {
    case boolean:
      return of_type("boolean");
    case integer:
      return number_schema(option, true);
    case real:
    case positive_real:
      if (option.members.empty()) return number_schema(option, false);
      return one_of({number_schema(option, false), option.takes_source()
                                                       ? source_schema(option)
                                                       : map_schema(option.members, option.help)});
    case choice:
      return among(option.choices);
    case index_range:
      return Json::object({{"type", "array"},
                           {"items", number_schema(option, true)},
                           {"minItems", 2},
                           {"maxItems", 2}});
    case integers:
    case reals:
      return one_or_a_list(number_schema(option, option.type == integers));
    case choices:
      return one_or_a_list(among(option.choices));
    case source:
      return option.may_repeat ? one_or_a_list(source_schema(option)) : source_schema(option);
    case group:
      return map_schema(option.members, option.help);
    case text:
    case path:
      break;
  }
  return of_type("string");
}

Json map_schema(const std::vector<OptionSpec>& options, std::string_view summary) {
  Members properties;
  for (const OptionSpec& option : options) {
    std::vector<Json> forms{value_schema(option), of_type("null")};
    if (option.fallback == OptionSpec::automatic) forms.push_back(among({OptionSpec::automatic}));
    const std::string usual =
        option.fallback.empty() ? "" : fmt::format(" (default: {})", option.fallback);
    properties.push_back(
        {option.name, Json::object({{"description", std::string(option.help) + usual},
                                    {"anyOf", Json::array(forms)}})});
  }
  return Json::object({{"description", summary},
                       {"type", Json::array({"object", "null"})},
                       {"properties", Json::object(properties)},
                       {"additionalProperties", false}});
}

Json stages_schema() {
  std::vector<Json> forms{of_type("null")};
  Members with_options;
  for (const StageType& type : stage_types()) {
    forms.push_back(Json::object({{"const", type.name}, {"description", type.summary}}));
    with_options.push_back({type.name, map_schema(type.options, type.summary)});
  }
  forms.push_back(Json::object({{"type", "object"},
                                {"properties", Json::object(with_options)},
                                {"additionalProperties", false},
                                {"minProperties", 1},
                                {"maxProperties", 1}}));
  return Json::object({{"description", "What is done, in this order"},
                       {"type", "array"},
                       {"items", one_of(forms)},
                       {"minItems", 1},
                       {"maxItems", limits::stages}});
}

}  // namespace

Json config_schema() {
  Members sections{{"stages", stages_schema()}};
  for (const Section* section :
       {&input_section(), &instrument_section(), &output_section(), &run_section()})
    sections.push_back({section->name, map_schema(section->options, section->summary)});
  const auto requiring = [](const char* key) {
    return Json::object({{"required", Json::array({key})}});
  };
  const Json recorded =
      Json::object({{"required", Json::array({"input"})},
                    {"properties", Json::object({{"input", requiring("processing")}})}});
  return Json::object({{"$schema", "http://json-schema.org/draft-07/schema#"},
                       {"title", "A config for restore"},
                       {"type", "object"},
                       {"properties", Json::object(sections)},
                       {"anyOf", Json::array({requiring("stages"), recorded})},
                       {"additionalProperties", false}});
}

}  // namespace centerburst
