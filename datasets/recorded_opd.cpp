#include "datasets/recorded_opd.hpp"

#include <algorithm>
#include <cmath>

#include "core/names.hpp"
#include "core/units.hpp"

namespace centerburst {
namespace {

bool is_named_opd(const Axis& axis) {
  std::string name = canonical_name(axis.name);
  std::ranges::replace(name, ' ', '_');
  return name == "opd" || name.starts_with("opd_") || name == "optical_path_difference" ||
         name == "retardation";
}

}  // namespace

std::optional<double> centimetres_per_unit(const Axis& axis) {
  const auto units = std::ranges::find(axis.attributes, "units", &Attribute::name);
  return units != axis.attributes.end() ? centimetres_in(std::get<std::string>(units->value))
                                        : std::nullopt;
}

RecordedOpd::RecordedOpd(const CubeReader& cube, const Measurement& measurement) {
  if (measurement.opd_step_cm) {
    axis = measurement.opd_axis;
    step_cm = measurement.opd_step_cm;
    return;
  }
  const Shape& shape = cube.info().shape;
  for (Index number = 0; number < std::ssize(shape) && !axis; ++number) {
    const Axis described = shape[number] > 1 ? cube.describe_axis(number) : Axis{};
    if (!is_named_opd(described)) continue;
    axis = number;
    double first = 0;
    double last = 0;
    described.coordinates.for_each_number(
        [&](Index i, double position) { (i == 0 ? first : last) = position; });
    const double step = (last - first) / static_cast<double>(shape[number] - 1);
    if (!std::isnormal(step)) return;
    described.coordinates.for_each_number([&](Index i, double position) {
      unevenness =
          std::max(unevenness, std::abs((position - first) / step - static_cast<double>(i)));
    });
    if (const auto unit = centimetres_per_unit(described)) step_cm = std::abs(step) * *unit;
  }
}

}  // namespace centerburst
