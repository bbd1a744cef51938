#pragma once

#include "kernels/ops/average.hpp"
#include "kernels/ops/invert_planck.hpp"

namespace centerburst::op {

/// The standard error of the mean of a pixel's sweeps.
struct StandardError {
  /// Whose noise is added to that of the sweeps. It counts by the quotient q of the scene to it: a
  /// background or the hot view by q, and the cold view by 1 - q.
  enum class Sources { none, of_transmittance, of_absorbance, of_radiance };
  /// Below this, the views are taken to have no contrast.
  static constexpr float least_span = 1e-30F;

  SweepChoice choice = {};
  Sources sources = Sources::none;
  /// As in op::Calibrate.
  ConstantView<float> span = {};
  ConstantView<float> base = {};
  /// If it has tables, the sweeps are radiance, and the error is that of the mean's temperature.
  InvertPlanck planck = {};

  auto views() {
    return std::tie(choice.verdicts, choice.sweeps, span, base, planck.numerator, planck.radiance);
  }
  static Index output_width(Index input_width) { return input_width; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const ChosenSweeps sweeps(choice, rows, pixel);
    Average::write_mean<Team>(sweeps, rows, pixel);
    const SweepVerdict* verdict = sources != Sources::none ? choice.verdicts.find(0) : nullptr;
    int groups = verdict != nullptr ? verdict->groups : 1;
    int freedom = sweeps.count();
    for (int group = 0; group < groups; ++group) {
      bool is_empty = true;
      sweeps.for_each([&](int /*sweep*/) { is_empty = false; }, group, groups);
      freedom -= is_empty ? 0 : 1;
    }
    // With one sweep in each group, their scatter has the sources' noise in it already.
    if (freedom == 0) verdict = nullptr, groups = 1, freedom = sweeps.count() - 1;

    float* out = rows.out(pixel);
    Team::each(rows.output_width, [&](int k) {
      const float mean = out[k];
      float variance = 1 / static_cast<float>(sweeps.count());
      if (verdict != nullptr) {
        const float q = quotient(mean, k);
        variance += verdict->hot_variance * q * q + verdict->cold_variance * (1 - q) * (1 - q);
      }
      const float error = scatter(sweeps, rows, k, mean, groups, freedom) * sqrtf(variance);
      out[k] = finite_or_nan(planck.numerator.size > 0 ? planck.carry(error, mean, k) : error);
    });
  }

 private:
  [[nodiscard]] CENTERBURST_TEAM_CODE float quotient(float mean, int k) const {
    if (sources == Sources::of_transmittance) return mean;
    if (sources == Sources::of_absorbance) return expf(-2.30258509F * mean);
    return absolute(span[k]) > least_span ? (mean - base[k]) / span[k] : 0;
  }

  /// The standard deviation of one sweep about the mean of its group.
  CENTERBURST_TEAM_CODE static float scatter(const ChosenSweeps& sweeps, const RowBuffers& rows,
                                             int k, float mean, int groups, int freedom) {
    const auto value = [&](int sweep) { return rows.in(sweeps.pixel_of(sweep))[k]; };
    float largest = 0;
    sweeps.for_each([&](int sweep) { largest = greater(largest, absolute(value(sweep) - mean)); });
    const float gain = inverse_magnitude_of(largest);
    Precise squares{};
    for (int group = 0; group < groups; ++group) {
      float sum = 0;
      float count = 0;
      const auto deviation = [&](int sweep) { return (value(sweep) - mean) * gain; };
      sweeps.for_each([&](int sweep) { sum += deviation(sweep), ++count; }, group, groups);
      sweeps.for_each(
          [&](int sweep) {
            const float rest = deviation(sweep) - sum / count;
            squares = squares + rest * rest;
          },
          group, groups);
    }
    return sqrtf(static_cast<float>(plain(squares)) / static_cast<float>(freedom)) *
           magnitude_of(largest);
  }
};

}  // namespace centerburst::op
