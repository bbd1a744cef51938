#pragma once

#include "stages/reference_pixel.hpp"

namespace centerburst {

/// Those of a spectrum's values, in cm^-1 and without a sign.
std::vector<double> wavenumbers_of(const Signal& signal);

/// Planck's law in W / (m^2 sr cm^-1), for the reference.
Eigen::ArrayXd reference_radiance(const Eigen::ArrayXd& wavenumbers, double kelvin);

/// Turns radiance into brightness temperature. That is not linear, so it comes after the mean of
/// the sweeps.
class Temperature {
 public:
  /// Whether the config asks for it.
  static bool is_wanted(const StageContext& context);

  explicit Temperature(const Signal& radiance);

  void apply(ReferencePixel& pixel) const;
  /// dT/dL at a radiance. NaN unless that is above 0.
  [[nodiscard]] Eigen::ArrayXd slope(const Eigen::ArrayXd& radiance) const;

  [[nodiscard]] op::InvertPlanck op() const { return {tables_.numerator, tables_.radiance}; }

 private:
  std::vector<double> wavenumbers_;
  op::InvertPlanck::Tables tables_;
};

}  // namespace centerburst
