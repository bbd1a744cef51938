#pragma once

// The keys that say where samples lie. The instrument has them for the input, and each source of
// interferograms for itself.

#include "stages/typed_field.hpp"

namespace centerburst {

OptionSpec opd_positions_option(std::string_view help, TypedField field);

/// The typed form of that option, which is in cm.
Json write_typed_positions(const std::optional<ConstArray>& positions_cm, Recipe& recipe);

/// A source with those keys, beside any `more`. `Array` and `Path` are its members in a typed
/// struct.
template <auto Array, auto Path>
OptionSpec interferograms_option(std::string_view name, std::string_view help,
                                 std::vector<OptionSpec> more = {}) {
  const auto write_laser = [](const void* typed, const OptionSpec& option, Recipe& recipe) {
    return write_typed_value(member_of(typed, Path).laser_signal, option, recipe);
  };
  const auto write_positions = [](const void* typed, const OptionSpec& /*option*/, Recipe& recipe) {
    return write_typed_positions(member_of(typed, Path).opd_positions_cm, recipe);
  };
  const auto write_all = [](const void* typed, const OptionSpec& option, Recipe& recipe) {
    const std::optional<ConstArray> array = member_of(typed, Array);
    return array ? write_typed(typed, option.members, recipe) : Json();
  };
  more.push_back(source_option(
      "laser_signal", "its own, with instrument.laser_signal; the path defaults to this source's",
      write_laser));
  more.push_back(opd_positions_option(
      "its own, in place of instrument.opd_positions; the path defaults to this source's",
      write_positions));
  OptionSpec option = source_option(name, help, write_all, more);
  option.members.front().field = field<Array>;
  return option;
}

/// Whether a source was made by that.
bool holds_interferograms(const Options& source);

}  // namespace centerburst
