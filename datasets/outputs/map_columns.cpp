#include "datasets/outputs/map_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

namespace centerburst {
namespace {

/// With `map_` and a number, a name stays within the 63 letters of MATLAB's.
constexpr Index most_axis_name_letters = 32;

/// As are `x`, `X (mm)`, `stage_x`, `stageX` and `xpos`, and not `index`.
bool is_named_after(const Axis& axis, char direction) {
  static const std::regex joint("([a-z])([A-Z])|([A-Z])([A-Z][a-z])");
  const std::regex word(fmt::format("(^|[^a-z]|pos){}([^a-z]|pos|$)", direction),
                        std::regex::icase);
  return std::regex_search(std::regex_replace(axis.name, joint, "$1$3 $2$4"), word);
}

bool has_numbers(const Coordinates& coordinates) {
  return !coordinates.empty() &&
         !std::holds_alternative<std::vector<std::string>>(coordinates.read(0, 1));
}

std::string column_name(const OutputContents& contents, Index axis) {
  static const std::regex others("[^A-Za-z0-9]+");
  const std::string& given = contents.pixel_axes[axis].name;
  if (given.empty())
    return axis == contents.input_sweep_axis ? "map_sweep" : fmt::format("map_axis_{}", axis);
  return "map_" + std::regex_replace(given.substr(0, most_axis_name_letters), others, "_");
}

}  // namespace

void MapColumn::for_each_position(const OutputContents& contents,
                                  FunctionRef<void(double)> visit) const {
  const Index rows = volume(contents.result_pixels());
  if (!axis) {
    for (Index row = 0; row < rows; ++row) visit(0);
    return;
  }
  Index repeats = 1;
  for (Index later = *axis + 1; later < std::ssize(contents.pixel_shape); ++later)
    repeats *= later == contents.averaged_axis ? 1 : contents.pixel_shape[later];
  const auto repeat = [&](Index /*index*/, double position) {
    for (Index done = 0; done < repeats; ++done) visit(position);
  };
  const Coordinates& coordinates = contents.pixel_axes[*axis].coordinates;
  const Index length = contents.pixel_shape[*axis];
  const bool is_listed = has_numbers(coordinates);
  for (Index row = 0; row < rows; row += length * repeats) {
    if (is_listed) {
      coordinates.for_each_number(repeat);
    } else {
      for (Index index = 0; index < length; ++index) repeat(index, static_cast<double>(index));
    }
  }
}

std::vector<MapColumn> map_columns(const OutputContents& contents) {
  std::vector<Index> left;
  for (Index axis = std::ssize(contents.pixel_axes) - 1; axis >= 0; --axis) {
    if (axis != contents.averaged_axis) left.push_back(axis);
  }
  const auto take_last = [&](auto fits) -> std::optional<Index> {
    const auto found = std::ranges::find_if(left, [&](Index axis) {
      return axis != contents.input_sweep_axis && fits(contents.pixel_axes[axis]);
    });
    if (found == left.end()) return std::nullopt;
    const Index axis = *found;
    left.erase(found);
    return axis;
  };
  std::vector<MapColumn> columns{
      {"map_x", take_last([](const Axis& axis) { return is_named_after(axis, 'x'); })},
      {"map_y", take_last([](const Axis& axis) { return is_named_after(axis, 'y'); })}};
  for (MapColumn& column : columns) {
    if (!column.axis) column.axis = take_last([](const Axis& /*any*/) { return true; });
  }
  for (const Index axis : left) {
    std::string name = column_name(contents, axis);
    while (std::ranges::count(columns, name, &MapColumn::name) > 0)
      name += fmt::format("_{}", axis);
    columns.push_back({name, axis});
  }
  return columns;
}

}  // namespace centerburst
