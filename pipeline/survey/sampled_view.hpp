#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "kernels/survey/shift.hpp"

namespace centerburst {

/// A view or a background at the sampled pixels, with the sweeps that its table has.
class SampledView {
 public:
  struct Sweep {
    /// As SweepVerdict::noise.
    double noise = 0;
    bool is_outlier = false;
    /// Against the view's other sweeps, if that was measured and not undone.
    std::optional<float> shift = {};
  };

  SampledView() = default;
  /// From a finished survey on the host.
  explicit SampledView(const survey::Work& work);

  [[nodiscard]] const std::vector<Sweep>& sweeps() const { return sweeps_; }
  /// They point into this.
  [[nodiscard]] survey::Spectra spectra();
  [[nodiscard]] Eigen::ArrayXd powers(int sweep, const survey::Band& band);

  /// Finds and undoes the shift of one sweep against a view of the same blackbody at another time.
  survey::Shift align_with(SampledView& earlier, int sweep, const survey::Scan& scan);
  /// `share` is the other's.
  [[nodiscard]] SampledView blended_with(SampledView& other, double share);
  /// One sweep without spectra.
  [[nodiscard]] SampledView noise_of_mean() const;

 private:
  std::vector<Sweep> sweeps_;
  std::vector<float> bins_;
  std::vector<std::uint32_t> flags_;
  /// Without its addresses.
  survey::Spectra layout_;
};

}  // namespace centerburst
