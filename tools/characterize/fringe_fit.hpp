#pragma once

#include <array>

#include "tools/characterize/surface_fit.hpp"

namespace centerburst::characterize {

/// A frame as level + amplitude cos(phase) + harmonics, each of them a smooth surface. The model is
/// fitted to the readings themselves, so it holds up to the edges, where a filter would ring.
class FringeFit {
 public:
  /// Pixels that are not finite are left out, and so are those far from the model. `frequency` is
  /// the fringes', in cycles a column.
  FringeFit(const Field& frame, Field rough_phase, double frequency);

  /// In radians. The second is without any offsets of single columns.
  [[nodiscard]] Field phase() const { return phase_.values.rowwise() + offsets_; }
  [[nodiscard]] const Field& smooth_phase() const { return phase_.values; }
  [[nodiscard]] const Field& amplitude() const { return waves_[1].values; }

  /// 0 where the frame is not finite.
  [[nodiscard]] const Field& residuals() const { return residuals_; }
  /// From 1 for a pixel that fits to 0 for one that is left out.
  [[nodiscard]] const Field& weights() const { return weights_; }

  /// One standard deviation, in radians.
  [[nodiscard]] Field phase_uncertainty() const;

 private:
  using ColumnValues = Eigen::Array<double, 1, Eigen::Dynamic>;

  /// The level, the amplitude, and a cosine and a sine for the second and the third harmonic.
  static constexpr std::size_t wave_count = 6;

  void evaluate();
  void weigh(double tolerated_share);
  void choose_waves(std::size_t count);
  void choose_phase();
  /// The phase by which each column would best explain the misfit.
  [[nodiscard]] ColumnValues offsets_in(const Field& misfit, const Field& weights) const;
  /// Coarse speckle looks like such offsets, but like other ones in each half of the rows.
  [[nodiscard]] bool halves_agree_on_offsets(const Field& misfit) const;
  [[nodiscard]] SurfaceFit linearized(bool with_phase) const;
  void improve(bool with_phase);

  Field is_finite_;
  Field frame_;
  /// How fine a surface may be before it could imitate the fringes.
  Detail finest_;

  Surface phase_;
  ColumnValues offsets_;
  /// An unused one has no coefficients.
  std::array<Surface, wave_count> waves_;

  /// What each wave's surface is multiplied with.
  std::array<Field, wave_count> factors_;
  /// The model's derivative by the phase.
  Field slope_;
  Field residuals_;
  Field weights_;
};

}  // namespace centerburst::characterize
