#pragma once

#include "kernels/ops/spike_rule.hpp"
#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// Replaces samples that stand out from their neighbours, except near the centre burst.
///
/// Few samples are put to the full rule. The row is cut into blocks, and the two blocks beside a
/// sample's own are among its neighbours. With n samples, the mean m and the sum of squared
/// deviations S in those, a spike must have (x - m)^2 > S (threshold^2 / 31 - 1 / n).
struct RepairSpikes {
  /// Whole counts tie often, and an earlier stage's rounding must not decide between them. So a
  /// value with this share of the largest is as large.
  static constexpr float tie_share = 1 - 3.1e-5F;
  /// Steps below this share of the largest swing may be an earlier stage's rounding.
  static constexpr float least_quantum_share = 1e-6F;
  double threshold;
  Index guard;
  /// Where the config says that the ZPD lies; `last_zpd` is negative if it does not.
  Index first_zpd;
  Index last_zpd;

  static auto views() { return std::tie(); }
  static int taps_per_value() { return 4; }
  static Index spare_bytes(Index samples) {
    return (samples + 4 * (samples / shortest_block + 1)) * size_of<float>;
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(PixelSamples& pixel) const {
    const Steps steps = measure_steps<Team>(pixel);
    if (steps.quantum > FLT_MAX) return;
    const Precise level = pixel.level();
    const float gain = inverse_magnitude_of(greater(steps.mean_swing, steps.quantum));
    const Blocks blocks(pixel);
    Team::sync();
    Team::fill(blocks.values, pixel.samples,
               [&](int i) { return static_cast<float>(difference(pixel.x[i], level) * gain); });
    Team::sync();
    blocks.summarise<Team>();
    Team::sync();

    // The last factor keeps whole counts off the very threshold, where rounding would decide.
    const Precise limit = precise(threshold) * (precise(1.0F) + 1e-6F);
    const Screen screen(static_cast<float>(plain(limit)), steps.quantum * gain);
    int repairs = 0;
    for_each_suspect<Team>(blocks, screen, pixel.samples, [&](int i) {
      if (absolute(i - steps.burst) <= steps.spared) return false;
      const Neighbourhood around(pixel.x, pixel.samples, i, steps.quantum);
      if (!around.is_spike(limit)) return false;
      blocks.values[i] = around.prediction(level);
      ++repairs;
      return true;
    });
    if (Team::reduce(repairs, [](int a, int b) { return a + b; }) == 0) return;

    Team::sync();
    Team::each(blocks.count + 1, [&](int block) {
      auto marks = static_cast<unsigned>(blocks.marks[block]);
      for (int i = block * block_size; marks != 0; ++i, marks /= 2) {
        if (marks % 2 != 0) pixel.x[i] = level + blocks.values[i];
      }
    });
    pixel.flags |= flag::spike_repaired;
    pixel.check_range<Team>();
  }

 private:
  static constexpr int shortest_block = 7;
  /// An odd size spreads a GPU's threads over the banks of shared memory; 8 suits a CPU's vectors.
  static constexpr int block_size = std::is_same_v<Precise, FloatPair> ? shortest_block : 8;

  struct Steps {
    int burst;
    /// Samples on each side of it; negative without a burst.
    int spared;
    /// The smallest step that is not 0, or its floor.
    float quantum;
    float mean_swing;
  };

  /// The samples in float32, and what the screen needs of each whole block.
  struct Blocks {
    int count;
    float* values;
    float* means;
    float* squares;
    /// How far the block's farthest sample lies from its mean.
    float* radii;
    /// A bit for each repaired sample.
    float* marks;

    CENTERBURST_TEAM_CODE explicit Blocks(const PixelSamples& pixel)
        : count(pixel.samples / block_size),
          values(pixel.spare<float>()),
          means(values + pixel.samples),
          squares(means + count),
          radii(squares + count),
          marks(radii + count) {}

    template <class Team>
    CENTERBURST_TEAM_CODE void summarise() const {
      Team::each(count, [&](int block) {
        const float* y = values + Index{block} * block_size;
        float mean = 0;
        unrolled<block_size>([&](int j) { mean += y[j] * (1.0F / block_size); });
        float sum = 0;
        float radius = 0;
        unrolled<block_size>([&](int j) {
          sum += (y[j] - mean) * (y[j] - mean);
          radius = greater(radius, absolute(y[j] - mean));
        });
        means[block] = mean, squares[block] = sum, radii[block] = radius;
      });
    }
  };

  /// The range around two blocks' mean in which no spike can lie.
  class Screen {
   public:
    struct Range {
      float centre;
      float radius;
    };

    CENTERBURST_TEAM_CODE Screen(float threshold, float quantum)
        : factor_(0.999F * sqrtf(threshold * threshold / 31 - 0.5F / block_size)),
          least_(0.499F * threshold * quantum) {}

    [[nodiscard]] CENTERBURST_TEAM_CODE Range between(const Blocks& blocks, int a, int b) const {
      const float centre = (blocks.means[a] + blocks.means[b]) / 2;
      const float gap = blocks.means[a] - blocks.means[b];
      const float squares = blocks.squares[a] + blocks.squares[b] + gap * gap * (0.5F * block_size);
      const float rounding = 2e-6F * (factor_ + 1) * absolute(centre);
      // Squares cannot be trusted near the ends of float32's range.
      const float radius = greater(factor_ * sqrtf(lesser(squares, 1e36F)), least_) - rounding;
      return {centre, radius > 1e-15F ? radius : -1};
    }

   private:
    float factor_;
    float least_;
  };

  /// Marks the samples outside the screen's range for which `repair` returns true.
  template <class Team, class Repair>
  CENTERBURST_TEAM_CODE static void for_each_suspect(const Blocks& blocks, const Screen& screen,
                                                     int samples, const Repair& repair) {
    const int last = blocks.count - 1;
    Team::each(last - 1, [&](int before) {
      const int block = before + 1;
      const auto [centre, radius] = screen.between(blocks, block - 1, block + 1);
      const bool is_clear = absolute(blocks.means[block] - centre) + blocks.radii[block] <= radius;
      blocks.marks[block] = is_clear ? 0 : 1;
    });
    Team::sync();
    Team::each(blocks.count + 1, [&](int block) {
      const bool is_inner = block > 0 && block < last;
      if (is_inner && blocks.marks[block] == 0) return;
      // At the row's ends, the neighbours are those further in.
      const auto [centre, radius] = screen.between(blocks, block == 0 ? 2 : block - 1,
                                                   is_inner || block == 0 ? block + 1 : block - 2);
      const int first = block * block_size;
      unsigned marks = 0;
      CENTERBURST_KEEP_LOOP
      for (int i = first; i < lesser(first + block_size, samples); ++i) {
        if (!(absolute(blocks.values[i] - centre) <= radius) && repair(i))
          marks |= 1U << (i - first);
      }
      blocks.marks[block] = static_cast<float>(marks);
    });
  }

  /// The first index whose value ties with the largest.
  template <class Team, class Value>
  CENTERBURST_TEAM_CODE static int first_near(int count, float largest, const Value& value) {
    const float least = tie_share * largest;
    return Team::first_max(count, [&](int i) { return lesser(value(i), least); });
  }

  template <class Team>
  [[nodiscard]] CENTERBURST_TEAM_CODE Steps measure_steps(const PixelSamples& pixel) const {
    const int samples = pixel.samples;
    const Precise* x = pixel.x;
    auto* step = pixel.spare<float>();
    Team::fill(step, samples - 1,
               [&](int i) { return static_cast<float>(absolute(difference(x[i + 1], x[i]))); });
    if (Team::is_leader()) step[samples - 1] = step[samples] = 0;
    Team::sync();
    const auto swing = [&](int i) { return lesser(step[i], step[i + 2]); };
    // The bits of positive floats order like them.
    const auto extremes = Team::max(samples - 1, [&](int i) {
      const int size = bits_as<int>(step[i]);
      return Registers<int, 2>{
          {lesser(size, bits_as<int>(step[i + 2])), size > 0 ? -size : -bits_as<int>(INFINITY)}};
    });
    const auto peak = bits_as<float>(extremes[0]);
    int burst = first_near<Team>(samples - 3, peak, swing) + 1;
    const float gain = inverse_magnitude_of(peak);
    const Precise swings = Team::sum(samples - 3, [&](int i) { return precise(swing(i) * gain); });
    const auto mean_swing =
        static_cast<float>(plain(swings) / static_cast<Plain>(samples - 3)) * magnitude_of(peak);
    bool has_burst = tie_share * peak > 4 * mean_swing;
    const Index outside = greater(first_zpd - burst, burst - last_zpd);
    if (last_zpd >= 0 && (!has_burst || outside > guard)) {
      const auto first = static_cast<int>(first_zpd);
      const int count = static_cast<int>(last_zpd) - first + 1;
      const auto sharpness = [&](int n) {
        const int i = first + n;
        return static_cast<float>(absolute(difference(x[i], x[greater(i - 1, 0)]) +
                                           difference(x[i], x[lesser(i + 1, samples - 1)])));
      };
      burst = first + first_near<Team>(count, Team::max(count, sharpness), sharpness);
      has_burst = true;
    }
    const float quantum = greater(bits_as<float>(-extremes[1]), least_quantum_share * peak);
    return {burst, has_burst ? static_cast<int>(lesser<Index>(guard, samples)) : -1, quantum,
            mean_swing};
  }
};

}  // namespace centerburst::op
