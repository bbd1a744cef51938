#include "bindings/cpp/recipe_sources.hpp"

#include <fmt/format.h>

#include "bindings/cpp/arrays.hpp"
#include "core/error.hpp"

namespace centerburst {
namespace {

template <class Map>
const auto& look_up(const Map& given, std::string_view name, const Options& mention) {
  if (const auto found = given.find(std::string(name)); found != given.end()) return found->second;
  std::vector<std::string_view> names;
  names.reserve(given.size());
  for (const auto& entry : given) names.emplace_back(entry.first);
  mention.reject(
      fmt::format("asks for '{}', and the program gave only [{}].", name, fmt::join(names, ", ")));
}

}  // namespace

std::string name_of(const Options& source) {
  const auto path = source.find<std::string>("path");
  const auto dataset = source.find<std::string>("dataset");
  if (!path && !dataset) source.reject("names no array. Give it the name of one of the sources.");
  return path && dataset ? *path + ":" + *dataset : path.value_or(dataset.value_or(""));
}

Config read_recipe(const Recipe& recipe) {
  std::vector<Override> overrides;
  overrides.reserve(recipe.overrides.size());
  for (const std::string& assignment : recipe.overrides)
    overrides.emplace_back(assignment, assignment, std::filesystem::path());
  return read_config(parse_tree(recipe.config, {"config", {}}), overrides);
}

std::shared_ptr<const Source> RecipeSources::open(const Options& source) const {
  if (const auto other = others_.find(name_of(source)); other != others_.end())
    return other->second;
  const ConstArray& array = look_up(recipe_.sources, name_of(source), source);
  const NamedArray named{source.name(), array};
  named.require_host_memory();
  if (named.count() == 0) fail(ErrorKind::input, "{} is empty.", source.name());
  return std::make_shared<ArraySource>(array);
}

std::string RecipeSources::title(const Options& source) const { return name_of(source); }

std::shared_ptr<const Callback> RecipeSources::callback(const Options& stage) const {
  const Callback& function = look_up(recipe_.callbacks, stage.get<std::string>("name"), stage);
  if (!function) stage.reject("is an empty function.");
  return std::make_shared<const Callback>(function);
}

}  // namespace centerburst
