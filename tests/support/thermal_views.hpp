#pragma once

#include "centerburst/stages.hpp"
#include "tests/support/signals.hpp"

namespace centerburst::test {

/// Four sweeps of three pixels that see a scene 0.4 of the way from a cold view to a hot one.
struct ThermalViews {
  static constexpr Index samples = 256;
  inline static const std::vector<Index> shape{4, 3, samples};
  inline static const Row slips{0, 3, 0, -1.5};

  std::vector<float> hot = sweeps(3000, {0, 0, 0, 0});
  std::vector<float> cold = sweeps(-500, {0, 0, 0, 0});
  std::vector<float> aligned = sweeps(900, {0, 0, 0, 0});
  std::vector<float> slipped = sweeps(900, slips);

  [[nodiscard]] Recipe recipe(bool co_adds, const Axes& axes = {-1, 0, 2}) const {
    using namespace stage;
    std::vector<Any> stages{DcRemoval{}, Fft{}, Crop{800, 1200},
                            Calibration{{{hot.data(), shape}, 330}, {{cold.data(), shape}, 280}},
                            AverageSweeps{.reject_outliers = true, .write_uncertainty = true}};
    if (co_adds) stages.insert(stages.begin(), CoAdd{});
    return make_recipe({.opd_step_cm = 1.25e-4}, stages, axes);
  }

 private:
  static std::vector<float> sweeps(double area, const Row& late) {
    std::vector<float> values;
    for (const double slip : late) {
      for (const double gain : {1.0, 1.1, 0.8}) {
        const Row row = interferogram(samples, 128 + slip, {{0.125, 0.03, gain * area}}, 0.3, 9000);
        values.insert(values.end(), row.begin(), row.end());
      }
    }
    return values;
  }
};

}  // namespace centerburst::test
