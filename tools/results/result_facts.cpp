#include "tools/results/result_facts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/flag_names.hpp"
#include "core/overloaded.hpp"
#include "core/utf8.hpp"
#include "datasets/output_contents.hpp"

namespace centerburst {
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

const char* role_of(Index axis, const ResultFacts& facts) {
  if (axis == facts.sweep_axis) return facts.is_averaged ? "averaged" : "outer";
  return std::ranges::count(facts.image_axes(), axis) > 0 ? "image" : "outer";
}

}  // namespace

ResultFacts ResultFacts::of(const OpenedInput& input) {
  const Signal& output = input.plan->spectra().output;
  ResultFacts facts{.pixels = output.pixels,
                    .axes = describe_contents(input).pixel_axes,
                    .sweep_axis = output.sweep_axis,
                    .is_averaged = output.is_averaged,
                    .axis_name = output.axis_name(),
                    .axis_unit = output.axis_unit(),
                    .start = output.coordinate(0),
                    .step = output.coordinate(1) - output.coordinate(0),
                    .length = output.length,
                    .is_complex = output.is_complex,
                    .quantity = output.quantity,
                    .units = output.units,
                    .has = {}};
  for (const Part part : {Part::spectra, Part::noise, Part::uncertainty})
    facts.has[part] = input.plan->find_result(part) != nullptr;
  facts.has[Part::flags] = true;
  facts.has[Part::zpd] = output.zpd_level.has_value();
  return facts;
}

std::vector<Index> ResultFacts::image_axes() const {
  return Signal{.pixels = pixels, .sweep_axis = sweep_axis}.image_axes();
}

Json ResultFacts::describe_axes(const Shape& every) const {
  std::vector<Json> described;
  for (const Axis& axis : axes) {
    const Index number = std::ssize(described);
    const std::string name = axis.name.empty() ? fmt::format("axis_{}", number) : axis.name;
    const bool is_gone = is_averaged && number == sweep_axis;
    described.push_back(Json::object(
        {{"name", clipped(name, most_name_bytes)},
         {"unit", unit_of(axis)},
         {"length", pixels[number]},
         {"role", role_of(number, *this)},
         {"every", every[number]},
         {"coordinates", is_gone ? Json() : thinned_coordinates(axis, every[number])}}));
  }
  return Json::array(described);
}

Json describe_flags() {
  std::vector<Json> names;
  names.reserve(flag_names.size());
  for (const auto& [bit, name] : flag_names)
    names.push_back(Json::object({{"bit", bit}, {"name", name}}));
  return Json::array(names);
}

std::string clipped(std::string_view text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) return std::string(text);
  // Half a character would make all of it count as Latin-1.
  while (most_bytes > 0 && (text[most_bytes] & 0xc0) == 0x80) --most_bytes;
  return as_utf8(text.substr(0, most_bytes)) + "…";
}

}  // namespace centerburst
