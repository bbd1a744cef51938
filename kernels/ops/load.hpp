#pragma once

#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// Makes a pixel's samples Precise, and gives it its flags. It starts the ops on samples.
struct Load {
  /// Samples that were put together from several readings count as constant if they differ by less
  /// than this share of their level, which rounding alone could do.
  static constexpr float rounding_share = 0x1p-42F;

  Saturation saturation = {};
  FlagRule flag_rule = FlagRule::fresh;
  /// Set if an earlier kernel has left Precise numbers, the real parts before the imaginary ones.
  bool reads_precise = false;
  /// What a pixel without usable samples gets. Negative if an earlier kernel has found the ZPD.
  int fallback_zpd = 0;

  static auto views() { return std::tie(); }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(PixelSamples& pixel, const SampleRows& rows) const {
    const Index i = pixel.number - rows.first;
    const Index start = i * pixel.parts * pixel.samples;
    pixel.zpd = fallback_zpd >= 0 ? fallback_zpd : rows.zpd[i];
    const std::uint32_t earlier = flag_rule == FlagRule::fresh ? 0 : rows.flags[i];
    if (reads_precise) {
      const Precise* row = static_cast<const Precise*>(rows.data) + start;
      Team::fill(pixel.x, pixel.parts * pixel.samples, [&](Index n) { return row[n]; });
      return set_flags<Team>(pixel, earlier);
    }
    std::uint32_t any_part = 0;
    std::uint32_t every_part = ~0U;
    for (int part = 0; part < pixel.parts; ++part) {
      const RowStats stats = visit_sample_type(rows.format.type, [&]<class Sample>(Sample) {
        const Sample* row = static_cast<const Sample*>(rows.data) + start + part;
        if (pixel.parts == 1) return convert<Team>(row, Constant<1>{}, pixel.samples, pixel.x);
        return convert<Team>(row, Constant<2>{}, pixel.samples, pixel.part(part));
      });
      any_part |= stats.flags(saturation);
      every_part &= stats.flags(saturation);
      pixel.largest = greater(pixel.largest, static_cast<float>(stats.excursion(0)));
    }
    if (pixel.is_frame_row) return;
    const std::uint32_t lost = any_part & flag::not_finite;
    pixel.flags = apply_flag_rule(
        flag_rule, earlier,
        lost != 0 ? lost : (any_part & flag::saturated) | (every_part & flag::constant));
  }

  /// For a pixel whose Precise samples are in place.
  template <class Team>
  CENTERBURST_TEAM_CODE void set_flags(PixelSamples& pixel, std::uint32_t earlier) const {
    pixel.check_range<Team>();
    bool is_constant = flag_rule == FlagRule::assembled && pixel.is_usable();
    for (int part = 0; part < pixel.parts && is_constant; ++part) {
      const Precise* x = pixel.part(part);
      is_constant =
          !any_of<Team>(pixel.samples, [&, least = rounding_share * pixel.largest](int i) {
            return absolute(difference(x[i], x[0])) > least;
          });
    }
    pixel.flags =
        apply_flag_rule(flag_rule, earlier, pixel.flags | (is_constant ? flag::constant : 0));
  }

  /// Gives the extremes, but no sum. It compares the samples as integers, which is exact for every
  /// type, and keeps a NaN.
  template <class Team, class Sample, class Stride>
  CENTERBURST_TEAM_CODE static RowStats convert(const Sample* row, Stride stride, int samples,
                                                Precise* x) {
    using Bits = std::conditional_t<sizeof(Sample) == 8, std::int64_t, std::int32_t>;
    using Key = std::conditional_t<std::is_integral_v<Sample>, decltype(+Sample{}), Bits>;
    const auto keys = Team::max(samples, [&](Index i) {
      const Sample sample = read_only(row + i * stride);
      x[i] = precise(sample);
      Key key{};
      if constexpr (std::is_integral_v<Sample>) {
        key = +sample;
      } else {
        key = reordered(bits_as<Key>(sample));
      }
      return Registers<Key, 2>{{key, ~key}};
    });
    const auto value = [](Key key) -> double {
      if constexpr (std::is_integral_v<Sample>) {
        return static_cast<double>(key);
      } else {
        return bits_as<Sample>(reordered(key));
      }
    };
    return {value(~keys[1]), value(keys[0]), 0};
  }
};

}  // namespace centerburst::op
