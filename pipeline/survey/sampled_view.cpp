#include "pipeline/survey/sampled_view.hpp"

#include <numeric>

#include "kernels/survey/steps.hpp"

namespace centerburst {

SampledView::SampledView(const survey::Work& work) : layout_(work.transformed()) {
  bins_.assign(layout_.bins, layout_.bins + 2 * layout_.rows() * layout_.width);
  flags_.assign(layout_.flags, layout_.flags + layout_.rows());
  sweeps_.resize(layout_.sweeps);
  for (int sweep = 0; sweep < layout_.sweeps; ++sweep) {
    if (!work.tasks.co_adds) {
      const SweepVerdict& verdict = work.verdicts[sweep];
      sweeps_[sweep] = {verdict.noise, verdict.is_outlier,
                        work.tasks.finds_shifts ? std::optional(verdict.shift) : std::nullopt};
      continue;
    }
    double kept = 0;
    for (int own = sweep; own < work.spectra.sweeps; own += layout_.sweeps) {
      if (!work.verdicts[own].is_rejected) ++kept, sweeps_[sweep].noise += work.verdicts[own].noise;
    }
    sweeps_[sweep].noise /= std::max(kept * kept, 1.0);
  }
}

survey::Spectra SampledView::spectra() {
  layout_.bins = bins_.empty() ? nullptr : bins_.data();
  layout_.flags = flags_.data();
  return layout_;
}

Eigen::ArrayXd SampledView::powers(int sweep, const survey::Band& band) {
  const survey::Spectra own = spectra();
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(own.pixels);
  for (int pixel = 0; pixel < own.pixels; ++pixel) {
    for (int k = band.first; k < band.first + band.count && own.is_usable(sweep, pixel); ++k)
      sums[pixel] += survey::power_of(survey::bin_of(own.row(sweep, pixel), k));
  }
  return sums;
}

survey::Shift SampledView::align_with(SampledView& earlier, int sweep, const survey::Scan& scan) {
  using namespace survey;
  const Spectra own = spectra();
  const Spectra other = earlier.spectra();
  std::vector<std::byte> scratch(ShiftSearch<Alone>::scratch_bytes);
  const survey::Shift found = ShiftSearch<Alone>(scan, true, scratch.data()).find([&](int k) {
    CrossBin sum{};
    for (int pixel = 0; pixel < own.pixels; ++pixel) {
      if (!own.is_usable(sweep, pixel) || !other.is_usable(sweep, pixel)) continue;
      const Phasor reference = bin_of(other.row(sweep, pixel), k);
      sum = {sum.product + bin_of(own.row(sweep, pixel), k) * conjugate(reference),
             sum.power + power_of(reference)};
    }
    return sum;
  });
  for (int pixel = 0; pixel < own.pixels; ++pixel) {
    Undoing turn(found.samples, scan.band.origin, scan.band.step);
    float* row = own.row(sweep, pixel);
    for (int k = 0; k < own.width; ++k) set_bin(row, k, bin_of(row, k) * turn.next());
  }
  return found;
}

SampledView SampledView::blended_with(SampledView& other, double share) {
  SampledView blend;
  blend.layout_ = layout_;
  blend.layout_.sweeps = std::lcm(layout_.sweeps, other.layout_.sweeps);
  blend.bins_.resize(2 * blend.layout_.rows() * layout_.width);
  blend.flags_.resize(blend.layout_.rows());
  blend.sweeps_.resize(blend.layout_.sweeps);
  const survey::Spectra sum = blend.spectra();
  for (const auto& [view, weight] : {std::pair(this, 1 - share), std::pair(&other, share)}) {
    const survey::Spectra part = view->spectra();
    for (int sweep = 0; sweep < sum.sweeps; ++sweep) {
      const Sweep& own = view->sweeps_[sweep % part.sweeps];
      blend.sweeps_[sweep].noise += weight * weight * own.noise;
      blend.sweeps_[sweep].is_outlier |= own.is_outlier;
      for (int pixel = 0; pixel < sum.pixels; ++pixel) {
        sum.flags[sum.number(sweep, pixel)] |= part.flags[part.number(sweep, pixel)];
        const float* from = part.row(sweep, pixel);
        float* to = sum.row(sweep, pixel);
        for (int n = 0; n < 2 * sum.width; ++n) to[n] += static_cast<float>(weight) * from[n];
      }
    }
  }
  return blend;
}

SampledView SampledView::noise_of_mean() const {
  double kept = 0;
  double noise = 0;
  for (const Sweep& sweep : sweeps_) {
    if (!sweep.is_outlier) ++kept, noise += sweep.noise;
  }
  SampledView mean;
  mean.layout_.pixels = layout_.pixels;
  mean.sweeps_ = {{noise / std::max(kept * kept, 1.0)}};
  return mean;
}

}  // namespace centerburst
