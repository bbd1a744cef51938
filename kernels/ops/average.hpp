#pragma once

#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// The mean, or its standard error, along the one axis that the gather spans.
struct Average {
  bool standard_error;
  GatherView sweeps = {};

  auto views() { return std::tie(sweeps); }
  static Index output_width(Index input_width) { return input_width; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const GatherView::Members members = sweeps.members(pixel);
    const int count = members.count;
    const Index stride = members.stride();
    const Index distance = stride * rows.input_width;
    const float* in = rows.in(members.first);
    float* out = held(rows.out(pixel));
    // Scaled so that the sum stays within float32's range.
    const float gain = inverse_magnitude_of(static_cast<float>(2 * count));
    const float divisor = static_cast<float>(count) * gain;
    Team::in_bursts(rows.output_width, [&](const auto& burst) {
      Registers<Precise, Team::burst> sums{};
      const auto load = [&](int sweep) {
        const float* own = held(in + sweep * distance);
        return burst.load([&](Index k) { return read_only(own + k); });
      };
      const auto add = [&](const auto& values) {
        burst.each([&](int slot, int /*k*/) { sums[slot] = sums[slot] + values[slot] * gain; });
      };
      // In pairs, so that a GPU waits for memory half as often.
      for (int sweep = 0; sweep + 1 < count; sweep += 2) {
        const auto first = load(sweep);
        const auto second = load(sweep + 1);
        add(first);
        add(second);
      }
      if (count % 2 != 0) add(load(count - 1));
      burst.each([&](int slot, int k) {
        out[k] = finite_or_nan(static_cast<float>(plain(sums[slot])) / divisor);
      });
    });
    if (standard_error)
      Team::each(rows.output_width,
                 [&](int k) { out[k] = error_of_mean(in + k, distance, count, out[k]); });
    if (!Team::is_leader()) return;
    std::uint32_t flags = 0;
    for (int sweep = 0; sweep < count; ++sweep)
      flags |= rows.input_flags[members.first + sweep * stride];
    rows.flags[pixel] = flags;
  }

 private:
  CENTERBURST_TEAM_CODE static float error_of_mean(const float* values, Index distance, int count,
                                                   float mean) {
    float largest = 0;
    for (int sweep = 0; sweep < count; ++sweep)
      largest = greater(largest, absolute(values[sweep * distance] - mean));
    const float gain = inverse_magnitude_of(largest);
    // The sum of the deviations is what rounding has left out of the mean.
    float sum = 0;
    Precise squares{};
    for (int sweep = 0; sweep < count; ++sweep) {
      const float deviation = (values[sweep * distance] - mean) * gain;
      sum += deviation;
      squares = squares + deviation * deviation;
    }
    const auto n = static_cast<float>(count);
    const float scatter = absolute(static_cast<float>(plain(squares)) - sum * sum / n);
    return sqrtf(scatter / (n * (n - 1))) * magnitude_of(largest);
  }
};

}  // namespace centerburst::op
