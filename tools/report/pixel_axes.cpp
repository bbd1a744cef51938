#include "tools/report/pixel_axes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/overloaded.hpp"
#include "datasets/output_contents.hpp"
#include "tools/report/page.hpp"

namespace centerburst::report {
namespace {

constexpr std::size_t most_name_bytes = 200;
constexpr std::size_t most_label_bytes = 32;

std::string unit_of(const Axis& axis) {
  const auto units = std::ranges::find(axis.attributes, "units", &Attribute::name);
  if (units == axis.attributes.end()) return {};
  const auto* text = std::get_if<std::string>(&units->value);
  return text != nullptr ? clipped(*text, most_name_bytes) : "";
}

Json thinned_coordinates(const Axis& axis, Index step) {
  const Overloaded to_json{
      [](const std::string& label) { return Json(clipped(label, most_label_bytes)); },
      [](auto number) { return Json(number); }};
  std::vector<Json> kept;
  axis.coordinates.for_each_piece([&](Index first, const Coordinates::List& piece) {
    std::visit(
        [&](const auto& values) {
          for (Index i = round_up(first, step) - first; i < std::ssize(values); i += step)
            kept.push_back(to_json(values[i]));
        },
        piece);
  });
  return kept.empty() ? Json() : Json::array(kept);
}

const char* role_of(Index axis, const Signal& output) {
  if (axis == output.sweep_axis) return output.is_averaged ? "averaged" : "outer";
  return std::ranges::count(output.image_axes(), axis) > 0 ? "image" : "outer";
}

}  // namespace

Json describe_pixel_axes(const OpenedInput& input, const Shape& step) {
  const Signal& output = input.plan->spectra().output;
  std::vector<Json> described;
  for (const Axis& axis : describe_contents(input).pixel_axes) {
    const Index number = std::ssize(described);
    const std::string name = axis.name.empty() ? fmt::format("axis_{}", number) : axis.name;
    const bool is_averaged = output.is_averaged && number == output.sweep_axis;
    described.push_back(Json::object(
        {{"name", clipped(name, most_name_bytes)},
         {"unit", unit_of(axis)},
         {"length", output.pixels[number]},
         {"role", role_of(number, output)},
         {"coordinates", is_averaged ? Json() : thinned_coordinates(axis, step[number])}}));
  }
  return Json::array(described);
}

}  // namespace centerburst::report
