#include "stages/typed_field.hpp"

#include <fmt/format.h>
#include <cmath>

namespace centerburst {

Json write_typed(const void* typed, const std::vector<OptionSpec>& options, Recipe& recipe) {
  std::vector<Json::Member> members;
  for (const OptionSpec& option : options) {
    if (option.field != nullptr)
      members.push_back({option.name, option.field(typed, option, recipe)});
  }
  return Json::object(members);
}

Json write_typed_number(double number) {
  // As JSON, a NaN would be null, and pass for the default.
  return std::isfinite(number) ? Json(number) : Json(fmt::to_string(number));
}

Json write_typed_array(const ConstArray& array, Recipe& recipe) {
  const std::string name = fmt::format("array {}", recipe.sources.size() + 1);
  recipe.sources.emplace(name, array);
  return name;
}

Json write_typed_choice(std::size_t number, const OptionSpec& option) {
  const std::size_t skipped = option.choices.front() == OptionSpec::automatic ? 1 : 0;
  return number < option.choices.size() - skipped ? Json(option.choices[number + skipped])
                                                  : Json(number);
}

}  // namespace centerburst
