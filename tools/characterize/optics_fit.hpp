#pragma once

// With s = k f / sqrt(f^2 + r^2), 1 / s^2 is a paraboloid over the image, which is a linear fit.

#include <Eigen/Core>

#include "stages/signal.hpp"
#include "tools/characterize/finding.hpp"
#include "tools/characterize/line_map.hpp"

namespace centerburst::characterize {

/// As `off_axis` takes them: in the input's pixels.
struct Optics {
  /// One for each axis of the image.
  std::vector<Estimate> optical_axis;
  Estimate focal_length;
  /// The scale on the axis, which is 1 unless the laser's wavenumber is off.
  Estimate axial_scale;
};

/// The scales that a lens would give, fitted to the measured ones without their outliers.
class OpticsFit {
 public:
  /// Nothing if too few pixels have a scale, or they lie so that they do not tell a paraboloid.
  static std::optional<OpticsFit> of(const LineMap& measured, const Signal& signal);

  [[nodiscard]] Estimate scale_at(Index pixel) const;
  /// Nothing unless the scale clearly falls away from a point.
  [[nodiscard]] std::optional<Optics> optics() const;

  /// The mean square of the residuals over their uncertainties; about 1 for a good fit.
  [[nodiscard]] double chi_square() const { return chi_square_; }
  [[nodiscard]] Index outliers() const { return outliers_; }

 private:
  explicit OpticsFit(const Signal& signal);

  /// 1, the coordinates along the axes that have several pixels, and the sum of their squares.
  [[nodiscard]] Eigen::VectorXd terms_at(Index pixel) const;
  /// Each pixel's residual over its uncertainty.
  [[nodiscard]] PixelMap residuals(const LineMap& measured) const;
  [[nodiscard]] bool solve(const LineMap& measured, const PixelMap& residuals, double limit);
  /// The optical axis, then the focal length and the axial scale.
  [[nodiscard]] Eigen::VectorXd optics_for(const Eigen::VectorXd& coefficients) const;

  /// For each axis of the image, where its pixels lie from the middle, in units of `radius_`.
  std::vector<std::vector<double>> coordinates_;
  std::vector<double> middle_;
  double radius_ = 1;

  Eigen::VectorXd coefficients_;
  /// Its product with its transpose is their covariance.
  Eigen::MatrixXd errors_;
  double chi_square_ = 0;
  Index outliers_ = 0;
};

}  // namespace centerburst::characterize
