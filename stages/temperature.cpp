// B = c1 sigma^3 / (exp(c2 sigma / T) - 1), and so T = c2 sigma / ln(1 + c1 sigma^3 / L).

#include "stages/temperature.hpp"

#include <limits>

namespace centerburst {
namespace {

/// 2 h c^2 in W / (m^2 sr cm^-4), and h c / k in cm K.
constexpr double first_radiation_constant = 1.191042972397e-8;
constexpr double second_radiation_constant = 1.438776877504;

Eigen::ArrayXd unless_dark(const Eigen::ArrayXd& radiance, const Eigen::ArrayXd& values) {
  return (radiance > 0).select(values, std::numeric_limits<double>::quiet_NaN());
}

}  // namespace

std::vector<double> wavenumbers_of(const Signal& signal) {
  std::vector<double> wavenumbers(signal.length);
  for (Index bin = 0; bin < signal.length; ++bin)
    wavenumbers[bin] = std::abs(signal.wavenumber(bin));
  return wavenumbers;
}

Eigen::ArrayXd reference_radiance(const Eigen::ArrayXd& wavenumbers, double kelvin) {
  return (wavenumbers > 0)
      .select(first_radiation_constant * wavenumbers.cube() /
                  (second_radiation_constant * wavenumbers / kelvin).expm1(),
              0);
}

bool Temperature::is_wanted(const StageContext& context) {
  const Options* calibration = context.find_stage("calibration");
  return calibration != nullptr &&
         calibration->get<std::string>("result") == "brightness_temperature";
}

Temperature::Temperature(const Signal& radiance)
    : wavenumbers_(wavenumbers_of(radiance)), tables_(wavenumbers_) {}

void Temperature::apply(ReferencePixel& pixel) const {
  const auto sigma = Eigen::ArrayXd::Map(wavenumbers_.data(), std::ssize(wavenumbers_));
  const Eigen::ArrayXd radiance = pixel.x;
  pixel.nan_distance = pixel.nan_distance.min(radiance.abs() / pixel.sensitivity);
  pixel.sensitivity *= slope(radiance);
  pixel.x = unless_dark(radiance, second_radiation_constant * sigma /
                                      (first_radiation_constant * sigma.cube() / radiance).log1p());
  pixel.void_overflow();
}

Eigen::ArrayXd Temperature::slope(const Eigen::ArrayXd& radiance) const {
  const auto sigma = Eigen::ArrayXd::Map(wavenumbers_.data(), std::ssize(wavenumbers_));
  const Eigen::ArrayXd quotient = first_radiation_constant * sigma.cube() / radiance;
  return unless_dark(radiance, second_radiation_constant * sigma /
                                   (quotient.log1p().square() * radiance) * quotient /
                                   (1 + quotient));
}

}  // namespace centerburst
