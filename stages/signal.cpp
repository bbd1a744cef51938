#include "stages/signal.hpp"

namespace centerburst {

Shape Signal::result_pixels() const {
  return is_averaged ? without_axis(pixels, *sweep_axis) : pixels;
}

Shape Signal::result_shape() const {
  Shape shape = result_pixels();
  shape.push_back(length);
  return shape;
}

std::string Signal::axis_name() const {
  if (!is_spectrum()) return first_lag ? "lag" : "opd";
  return axis_unit() == "cm-1" ? "wavenumber" : "wavelength";
}

std::string Signal::axis_unit() const {
  if (!is_spectrum()) return first_lag ? "samples" : "cm";
  return bins->grid ? bins->grid->unit : "cm-1";
}

double Signal::coordinate(Index position) const {
  if (first_lag) return static_cast<double>(*first_lag + position);
  if (!is_spectrum()) return static_cast<double>(position) * opd_step_cm;
  if (const auto& grid = bins->grid)
    return grid->start + static_cast<double>(position) * grid->step;
  if (const auto& given = bins->given) {
    const std::vector<double>& listed = *given->wavenumbers;
    return listed[std::min(bins->first - given->first + position, std::ssize(listed) - 1)];
  }
  // In this order a round step gives round wavenumbers, which a crop's round limits then keep.
  return static_cast<double>(bins->first + position) * (1 / opd_step_cm) /
         static_cast<double>(bins->transform_length);
}

std::vector<double> Signal::coordinates() const {
  std::vector<double> axis(length);
  for (Index i = 0; i < length; ++i) axis[i] = coordinate(i);
  return axis;
}

double Signal::wavenumber(Index position) const {
  const std::string unit = axis_unit();
  return unit == "cm-1" ? coordinate(position) : (unit == "um" ? 1e4 : 1e7) / coordinate(position);
}

Index Signal::largest_offset(Index zpd) const {
  if (is_spectrum() && bins->given) return 0;
  const Index long_wing = Wings(is_spectrum() ? bins->samples : length, zpd).long_wing;
  return std::min(long_wing, window_half_width.value_or(long_wing));
}

std::vector<Index> Signal::spatial_axes() const {
  std::vector<Index> axes;
  for (Index axis = 0; axis < std::ssize(pixels); ++axis) {
    if (axis != sweep_axis) axes.push_back(axis);
  }
  return axes;
}

std::vector<Index> Signal::image_axes() const {
  const std::vector<Index> axes = spatial_axes();
  return {axes.end() - std::min<Index>(std::ssize(axes), 2), axes.end()};
}

Signal Signal::on_even_steps() const {
  Signal even = *this;
  if (!paths) return even;
  even.length = paths->samples;
  even.opd_step_cm = paths->step_cm;
  even.paths = nullptr;
  return even;
}

void Signal::apply(const Gather& gather) {
  gathers.push_back(gather);
  pixels = gather.output();
}

}  // namespace centerburst
