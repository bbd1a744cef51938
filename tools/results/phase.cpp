#include "tools/results/phase.hpp"

#include <algorithm>
#include <limits>

#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

constexpr Index most_phase_values = 4096;
/// Below this share of the transform's peak, the phase is mostly noise.
constexpr double least_light = 0.01;

Eigen::ArrayXcd transform_about(Index zpd, const Values& samples, const op::Transform& transform) {
  const auto wrap = [length = transform.length](Index i) { return (i % length + length) % length; };
  const Eigen::ArrayXcd x = as_complex(samples);
  Eigen::ArrayXcd folded = Eigen::ArrayXcd::Zero(transform.length);
  for (Index i = 0; i < x.size(); ++i) folded[wrap(i - zpd)] += x[i];
  const Eigen::ArrayXcd period = ReferenceDft().of_complex(folded);
  return Eigen::ArrayXcd::NullaryExpr(
      transform.bins, [&](Index bin) { return period[wrap(transform.first_bin + bin)]; });
}

}  // namespace

Curve phase_curve(const Chain& chain, const ReferencePixel& pixel) {
  const op::Transform& transform = *chain.find_op<op::Transform>();
  const auto* stored = chain.find_op<op::ProjectOnTable>();
  const bool has_segment = pixel.phase_segment.size() > 0;
  const Values& samples = has_segment ? pixel.phase_segment : pixel.x;
  const Index zpd = has_segment ? samples.rows() / 2 : pixel.zpd;
  const Eigen::ArrayXcd spectrum = stored != nullptr ? as_complex(pixel.table(stored->phase.slot))
                                                     : transform_about(zpd, samples, transform);
  const Eigen::ArrayXd light = spectrum.abs();
  const Eigen::ArrayXd phase =
      (light > least_light * light.maxCoeff())
          .select(spectrum.arg(), std::numeric_limits<double>::quiet_NaN());
  const double step = 1 / (chain.output.opd_step_cm * static_cast<double>(transform.length));
  return {phase, most_phase_values, static_cast<double>(transform.first_bin) * step, step};
}

}  // namespace centerburst
