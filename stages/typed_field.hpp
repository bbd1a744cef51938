#pragma once

// Ties an option to its member in centerburst/stages.hpp. Typed options become JSON, which is YAML
// too, so that one parser checks both them and configs.

#include <ranges>
#include <type_traits>

#include "centerburst/stages.hpp"
#include "core/json.hpp"
#include "core/options.hpp"

namespace centerburst {

/// The options of a struct as a JSON object. Arrays among them are entered into the recipe.
Json write_typed(const void* typed, const std::vector<OptionSpec>& options, Recipe& recipe);

Json write_typed_number(double number);
/// The array's new name among the recipe's sources.
Json write_typed_array(const ConstArray& array, Recipe& recipe);
/// An enum lists the option's choices in their order, without `auto`.
Json write_typed_choice(std::size_t number, const OptionSpec& option);

template <class T>
Json write_typed_value(const T& value, const OptionSpec& option, Recipe& recipe) {
  if constexpr (requires { value.has_value(); }) {
    return value ? write_typed_value(*value, option, recipe) : Json();
  } else if constexpr (requires { value.index(); }) {
    return std::visit([&](const auto& held) { return write_typed_value(held, option, recipe); },
                      value);
  } else if constexpr (std::is_same_v<T, ConstArray>) {
    return write_typed_array(value, recipe);
  } else if constexpr (std::is_enum_v<T>) {
    return write_typed_choice(static_cast<std::size_t>(value), option);
  } else if constexpr (std::is_floating_point_v<T>) {
    return write_typed_number(value);
  } else if constexpr (std::is_integral_v<T>) {
    return value;
  } else if constexpr (std::ranges::range<T>) {
    std::vector<Json> items;
    items.reserve(value.size());
    for (const auto item : value) items.push_back(write_typed_value(item, option, recipe));
    return items.empty() ? Json() : Json::array(items);
  } else {
    return write_typed(&value, option.members, recipe);
  }
}

template <class Struct, class T>
const T& member_of(const void* typed, T Struct::*member) {
  return static_cast<const Struct*>(typed)->*member;
}

/// The TypedField of a member, as in `field<&stage::Crop::min>`.
template <auto Member>
Json field(const void* typed, const OptionSpec& option, Recipe& recipe) {
  return write_typed_value(member_of(typed, Member), option, recipe);
}

}  // namespace centerburst
