#pragma once

#include "kernels/ops/sweep_choice.hpp"

namespace centerburst::op {

/// The mean of the interferograms of each direction, each moved back by its shift. Past its ends an
/// interferogram keeps its last value. The rows that it writes are Precise.
struct CoAdd {
  /// Output pixel d takes the sweeps that equal d modulo this.
  int directions;
  int samples;
  SweepChoice choice = {};
  /// Otherwise it reads float32.
  bool reads_precise = true;

  auto views() { return std::tie(choice.verdicts, choice.sweeps); }
  static Index output_width(Index input_width) { return input_width; }
  static int taps_per_value() { return 4; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const ChosenSweeps sweeps(choice, rows, pixel,
                              static_cast<int>(choice.verdicts.sweep_of(pixel)), directions);
    int reach = 0;
    int dead = 0;
    std::uint32_t flags = sweeps.flags();
    sweeps.for_each([&](int sweep) {
      dead += (rows.input_flags[sweeps.pixel_of(sweep)] & flag::constant) != 0 ? 1 : 0;
      const SweepVerdict* verdict = choice.verdicts.find(sweep);
      if (verdict == nullptr) return;
      if (verdict->is_astray && !verdict->is_outlier) flags |= flag::not_real;
      if (verdict->shift != 0)
        reach = greater(reach,
                        static_cast<int>(absolute(verdict->shift)) + 1 + SweepVerdict::tap_reach);
    });
    if (dead > 0 && dead < sweeps.count()) flags = (flags & ~flag::constant) | flag::partial_block;
    if (Team::is_leader()) rows.flags[pixel] = flags;

    for (int start = 0; start < rows.output_width; start += samples) {
      const Part part{*this, sweeps, rows, start, rows.out<Precise>(pixel) + start};
      reads_precise ? part.write<Team, Precise>(reach) : part.write<Team, float>(reach);
    }
  }

 private:
  /// The real or the imaginary samples of one pixel.
  struct Part {
    const CoAdd& op;
    const ChosenSweeps& sweeps;
    const RowBuffers& rows;
    int start;
    Precise* out;

    /// Only the samples within `reach` of an end may need any beyond it.
    template <class Team, class T>
    CENTERBURST_TEAM_CODE void write(int reach) const {
      const int edge = lesser(reach, op.samples / 2);
      const int inner = reach > edge ? 0 : op.samples - 2 * edge;
      write_stretch<Team, T>(
          inner, [&](int n) { return edge + n; }, [](int i) { return i; });
      write_stretch<Team, T>(
          op.samples - inner, [&](int n) { return n < edge ? n : n + inner; },
          [last = op.samples - 1](int i) { return lesser(greater(i, 0), last); });
    }

    template <class Team, class T, class Sample, class Confine>
    CENTERBURST_TEAM_CODE void write_stretch(int count, const Sample& sample,
                                             const Confine& confine) const {
      // Scaled so that the sum stays within float32's range.
      const float gain = inverse_magnitude_of(static_cast<float>(2 * sweeps.count()));
      Team::in_bursts(count, [&](const auto& burst) {
        Registers<Precise, Team::burst> sums{};
        sweeps.for_each([&](int sweep) {
          const T* row = rows.in<T>(sweeps.pixel_of(sweep)) + start;
          const SweepVerdict* verdict = op.choice.verdicts.find(sweep);
          const float shift = verdict != nullptr ? verdict->shift : 0;
          const auto whole = static_cast<int>(floorf(shift));
          if (shift == static_cast<float>(whole)) {
            const auto values = burst.load([&](int n) { return row[confine(sample(n) + whole)]; });
            return burst.each(
                [&](int slot, int /*n*/) { sums[slot] = sums[slot] + values[slot] * gain; });
          }
          // The taps work in float32, so the pedestal is set aside.
          const T level = row[0];
          Registers<float, Team::burst> moved{};
          for (int tap = 0; tap < 2 * SweepVerdict::tap_reach; ++tap) {
            const int offset = whole + tap + 1 - SweepVerdict::tap_reach;
            const float weight = verdict->taps[tap] * gain;
            burst.each([&](int slot, int n) {
              moved[slot] += weight * above(row[confine(sample(n) + offset)], level);
            });
          }
          burst.each(
              [&](int slot, int /*n*/) { sums[slot] = sums[slot] + level * gain + moved[slot]; });
        });
        const float divisor = static_cast<float>(sweeps.count()) * gain;
        burst.each([&](int slot, int n) { out[sample(n)] = sums[slot] / divisor; });
      });
    }

    CENTERBURST_TEAM_CODE static float above(float x, float level) { return x - level; }
    CENTERBURST_TEAM_CODE static float above(Precise x, Precise level) {
      return static_cast<float>(difference(x, level));
    }
  };
};

}  // namespace centerburst::op
