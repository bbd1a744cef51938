#include "stages/reference_phase.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "kernels/ops/interpolate_phase.hpp"

namespace centerburst {

Eigen::ArrayXcd interpolate_phase(Eigen::ArrayXcd bins, Index stride) {
  using std::numbers::pi;
  // Adding 0 turns -0 into 0, so that a bin of 0 has the angle 0.
  const auto angle_at = [&](Index k) { return std::arg(bins[k] + std::complex<double>()); };
  for (Index node = 0; stride > 1 && node + stride < bins.size(); node += stride) {
    const double start = angle_at(node);
    const double step = std::remainder(angle_at(node + stride) - start, 2 * pi);
    const double size =
        std::min(std::abs(bins[node]), std::abs(bins[node + stride])) *
        std::clamp<double>(pi - std::abs(step), op::InterpolatePhase::least_margin, 1);
    for (Index i = 1; i < stride; ++i) {
      const double angle = start + step * static_cast<double>(i) / static_cast<double>(stride);
      bins[node + i] = size * std::complex(std::cos(angle), std::sin(angle));
    }
  }
  return bins;
}

}  // namespace centerburst
