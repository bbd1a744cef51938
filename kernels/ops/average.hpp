#pragma once

#include "kernels/ops/sweep_choice.hpp"

namespace centerburst::op {

/// The mean of a pixel's sweeps.
struct Average {
  SweepChoice choice = {};

  auto views() { return std::tie(choice.verdicts, choice.sweeps); }
  static Index output_width(Index input_width) { return input_width; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    write_mean<Team>(ChosenSweeps(choice, rows, pixel), rows, pixel);
  }

  template <class Team>
  CENTERBURST_TEAM_CODE static void write_mean(const ChosenSweeps& sweeps, const RowBuffers& rows,
                                               Index pixel) {
    const int count = sweeps.count();
    float* out = held(rows.out(pixel));
    // Scaled so that the sum stays within float32's range.
    const float gain = inverse_magnitude_of(static_cast<float>(2 * count));
    const float divisor = static_cast<float>(count) * gain;
    Team::in_bursts(rows.output_width, [&](const auto& burst) {
      Registers<Precise, Team::burst> sums{};
      const auto load = [&](int sweep) {
        const float* own = held(rows.in(sweeps.pixel_of(sweep)));
        return burst.load([&](Index k) { return read_only(own + k); });
      };
      const auto add = [&](const auto& values) {
        burst.each([&](int slot, int /*k*/) { sums[slot] = sums[slot] + values[slot] * gain; });
      };
      if (sweeps.leaves_out()) {
        sweeps.for_each([&](int sweep) { add(load(sweep)); });
      } else {
        // In pairs, so that a GPU waits for memory half as often.
        for (int sweep = 0; sweep + 1 < count; sweep += 2) {
          const auto first = load(sweep);
          const auto second = load(sweep + 1);
          add(first);
          add(second);
        }
        if (count % 2 != 0) add(load(count - 1));
      }
      burst.each([&](int slot, int k) {
        out[k] = finite_or_nan(static_cast<float>(plain(sums[slot])) / divisor);
      });
    });
    if (Team::is_leader()) rows.flags[pixel] = sweeps.flags();
  }
};

}  // namespace centerburst::op
