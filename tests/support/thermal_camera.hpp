#pragma once

#include <cmath>
#include <numbers>

#include "centerburst/live.hpp"
#include "centerburst/stages.hpp"
#include "core/index.hpp"

namespace centerburst::test {

/// A staring camera that sees blackbodies, as a direct sum over wavenumbers. Its two directions
/// differ in gain and phase, so that one's views are useless for the other.
struct ThermalCamera {
  static constexpr Index frames = 128;
  static constexpr Index pixels = 4;
  inline static const Layout frame{{SampleType::float32}, {pixels}};

  /// Changes with it, as after a change of the exposure.
  double gain = 1;
  /// Two sweeps each way.
  std::vector<float> hot = sweeps(330, 4);
  std::vector<float> cold = sweeps(280, 4);

  [[nodiscard]] std::vector<float> sweeps(double kelvin, Index count) const {
    std::vector<float> values;
    for (Index line = 0; line < count * frames; ++line) {
      const bool is_backward = line / frames % 2 == 1;
      const double opd_cm = 1.25e-4 * static_cast<double>(line % frames - 64);
      double sum = 0;
      for (int wavenumber = 400; wavenumber < 1600; wavenumber += 10) {
        const double response = std::exp(-std::pow((wavenumber - 1000) / 250.0, 2));
        sum += response * planck(wavenumber, kelvin) *
               std::cos(2 * std::numbers::pi * wavenumber * opd_cm + (is_backward ? -0.7 : 0.3));
      }
      for (Index pixel = 0; pixel < pixels; ++pixel)
        values.push_back(static_cast<float>(
            gain * (is_backward ? 80 : 100) * (1 + 0.1 * static_cast<double>(pixel)) * sum + 2000));
    }
    return values;
  }

  [[nodiscard]] Recipe recipe() const {
    using namespace stage;
    const Calibration calibration{.hot = {{hot.data(), {4, frames, pixels}}, 330},
                                  .cold = {{cold.data(), {4, frames, pixels}}, 280},
                                  .result = Calibration::Result::brightness_temperature};
    return make_recipe({.opd_step_cm = 1.25e-4},
                       {DcRemoval{}, Apodization{}, Fft{}, Crop{990, 1010}, calibration},
                       {.sweep_directions = 2});
  }

  /// The farthest that a delivery lies from that temperature.
  static double error_kelvin(const Delivery& delivery, double kelvin) {
    double error = 0;
    for (const float value : std::span(static_cast<const float*>(delivery.spectra.data()), pixels))
      error = std::isnan(value) ? kelvin : std::max(error, std::abs(value - kelvin));
    return error;
  }

 private:
  static double planck(double wavenumber, double kelvin) {
    return 1.191042972e-8 * std::pow(wavenumber, 3) / std::expm1(1.438776877 * wavenumber / kelvin);
  }
};

}  // namespace centerburst::test
