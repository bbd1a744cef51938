#include "tools/simulate/truth_grid.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/error.hpp"

namespace centerburst {
namespace {

Index power_of_two(Index value) { return static_cast<Index>(std::bit_ceil<std::uint64_t>(value)); }

Index transform_length(const Simulation& simulation) {
  const Index wing = simulation.long_wing();
  // The off_axis stage interpolates, and needs room for the longest wing that any pixel finds.
  const Index needed = simulation.focal_length ? 5 * (wing + 16) / 2 : 2 * wing;
  return power_of_two(std::max(simulation.samples, needed));
}

}  // namespace

TruthGrid::TruthGrid(const Simulation& simulation) {
  constexpr double step = Simulation::opd_step_cm;
  const Index length = transform_length(simulation);
  const Index last = simulation.samples - 1;
  const double mean_step =
      step * ((simulation.position(last) - simulation.position(0)) / static_cast<double>(last));
  zero_fill_ = length / power_of_two(simulation.samples);
  bin_width_ = 1 / mean_step / static_cast<double>(length);
  origin_ =
      (simulation.complex_samples ? Simulation::complex_centre - 0.5 : simulation.band_start()) /
      step;
  bins_ = simulation.complex_samples ? length : length / 2 + 1;

  if (simulation.scene == SceneKind::thermal) crop_ = {800, 1250};
  if (!simulation.background.empty())
    crop_ = {std::round(origin_ + 900), std::round(origin_ + 3000)};
  if (!crop_) return;
  first_bin_ = static_cast<Index>(std::ceil((crop_->min - origin_) / bin_width_));
  bins_ = static_cast<Index>((crop_->max - origin_) / bin_width_) + 1 - first_bin_;
  if (bins_ < 1) {
    fail(ErrorKind::config, "no bin lies in the band from {} to {} cm-1. Raise --samples.",
         crop_->min, crop_->max);
  }
}

double TruthGrid::wavenumber(Index bin) const {
  return origin_ + static_cast<double>(first_bin_ + bin) * bin_width_;
}

}  // namespace centerburst
