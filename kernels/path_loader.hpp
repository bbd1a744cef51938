#pragma once

#include "kernels/frame_view.hpp"
#include "kernels/taps.hpp"

namespace centerburst {

/// What a PathLoader does: one of the two halves of the work, or all of it.
enum class PathWork { shift, from_shifted, linear, from_frames };

/// Fills a pixel in place of an op::Load, with each sample interpolated from readings around it.
/// `Path` is an op that says where those lie. For a Point, whose member `across` is its position on
/// that axis, it has
///
///   along(point, sample, samples)       a sample's position along
///   across(point, sample, samples, a)   that across, at the position `a` along
///   samples_read(a, samples)            those that the tile's outputs take from `a`
///   moves_samples_alike()               whether that is the same for all samples
///   taps_along(), taps_across()         without knots if linear, or if nothing moves that way
///   flags(point)                        what the path adds to the pixel's flags
template <class Team, class Path>
class PathLoader {
 public:
  CENTERBURST_TEAM_CODE PathLoader(const Path& path, PixelSamples& pixel)
      : path_(path),
        frames_(path.frames),
        pixel_(pixel),
        origin_(frames_.origin(pixel.number)),
        point_(path.point(pixel.number)),
        levels_(path.load.saturation) {}

  template <PathWork Work>
  CENTERBURST_TEAM_CODE void run() {
    if constexpr (Work == PathWork::shift) {
      shift();
    } else {
      fill<Work>();
    }
  }

 private:
  using Axis = FrameView::Axis;

  template <PathWork Work>
  CENTERBURST_TEAM_CODE void fill() {
    Team::each(pixel_.samples, [&](int i) CENTERBURST_INLINED {
      const Between along = path_.along(point_, i, pixel_.samples);
      for (int part = 0; part < pixel_.parts; ++part) {
        pixel_.part(part)[i] = along.is_lost()                  ? precise(NAN)
                               : Work == PathWork::from_shifted ? from_shifted(along, i, part)
                               : Work == PathWork::linear       ? linear(along, i, part)
                                                                : from_frames(along, i, part);
      }
    });
    pixel_.zpd = path_.load.fallback_zpd;
    const std::uint32_t flags = path_.flags(point_) | (is_saturated_ ? flag::saturated : 0);
    const auto either = [](std::uint32_t a, std::uint32_t b) { return a | b; };
    path_.load.template set_flags<Team>(pixel_, Team::reduce(flags, either));
  }

  /// The pixel is one of the input's, and its row of `shifted` gets the values of an output.
  CENTERBURST_TEAM_CODE void shift() {
    const Index place = frames_.across.within_tile(pixel_.number);
    if (place >= frames_.wanted_across.count) return;
    point_.across = frames_.wanted_across.first + place;
    const Index a = frames_.along.position(pixel_.number);
    const auto shift_like = [&](int i, const auto& each) {
      const Between across = path_.across(point_, i, pixel_.samples, a);
      for (int part = 0; part < pixel_.parts; ++part) {
        Precise* out = shifted(pixel_.number, i, part) - i;
        if (across.is_lost()) {
          each([&](int own) { out[own] = with_mark(precise(NAN), false); });
        } else {
          blend_readings(path_.taps_across().around(across, frames_.across.length), frames_.across,
                         a, across.index, part, out, each);
        }
      }
    };
    const auto [first, count] = path_.samples_read(a, pixel_.samples);
    const auto end = static_cast<int>(first + count);
    // In two runs where the band wraps round its row.
    for (auto start = static_cast<int>(first), run = 0; start < end; start += run) {
      run = lesser<int>(end - start, frames_.band_width.value() - start % frames_.band_width);
      const auto each_of_run = [&](const auto& visit) {
        Team::each(run, [&](int n) CENTERBURST_INLINED { visit(start + n); });
      };
      if (path_.moves_samples_alike()) {
        shift_like(start, each_of_run);
      } else {
        each_of_run([&](int i) { shift_like(i, [&](const auto& visit) { visit(i); }); });
      }
    }
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE Precise* shifted(Index row, int i, int part) const {
    return static_cast<Precise*>(frames_.shifted) + row * frames_.shifted_pitch +
           (part * frames_.band_width.value() + i % frames_.band_width);
  }

  CENTERBURST_TEAM_CODE Precise from_shifted(Between along, int i, int part) {
    const Index b = frames_.across.first_input + point_.across - frames_.across.first_output;
    const auto* own = reinterpret_cast<const double*>(
        shifted(frames_.row_number(origin_, along.index, b), i, part));
    const Index stride = frames_.along.stride.pixels * frames_.shifted_pitch;
    std::uint64_t all_bits = 0;
    const Precise value =
        path_.taps_along().around(along, frames_.along.length).blend([&](int tap) {
          const auto bits = bits_as<std::uint64_t>(read_only(own + tap * stride));
          all_bits |= bits;
          return bits_as<Precise>(bits);
        });
    is_saturated_ |= is_marked(bits_as<Precise>(all_bits));
    return value;
  }

  CENTERBURST_TEAM_CODE Precise linear(Between along, int i, int part) {
    return along.blend([&](Index a) {
      return path_.across(point_, i, pixel_.samples, a).blend([&](Index b) {
        return reading(a, b, i, part);
      });
    });
  }

  CENTERBURST_TEAM_CODE Precise from_frames(Between along, int i, int part) {
    const Taps taps = path_.taps_along().around(along, frames_.along.length);
    if (path_.taps_across().knots.size == 0) {
      blend_readings(taps, frames_.along, along.index, point_.across, part, pixel_.part(part),
                     [&](const auto& visit) { visit(i); });
      is_saturated_ |= is_marked(pixel_.part(part)[i]);
      return with_mark(pixel_.part(part)[i], false);
    }
    const auto in_frame = [&](int tap) {
      const Index a = along.index + tap;
      const Between across = path_.across(point_, i, pixel_.samples, a);
      if (across.is_lost()) return precise(NAN);
      const Precise centre = reading(a, across.index, i, part);
      Plain sum = 0;
      path_.taps_across().around(across, frames_.across.length).each([&](int row, float weight) {
        sum += weight * difference(reading(a, across.index + row, i, part), centre);
      });
      return centre + sum;
    };
    const Precise centre = in_frame(0);
    Plain sum = 0;
    taps.each([&](int tap, float weight) { sum += weight * difference(in_frame(tap), centre); });
    return centre + sum;
  }

  /// After the detector's stages.
  CENTERBURST_TEAM_CODE Precise reading(Index a, Index b, int i, int part) {
    const Index place = frames_.stored_place(origin_, a, b, i, part);
    const Precise value = visit_sample_type(frames_.type, [&]<class Sample>(Sample) {
      return within_float_range(precise(static_cast<const Sample*>(frames_.stored)[place]));
    });
    is_saturated_ |= levels_.is_reached(value);
    return frames_.corrected == nullptr || !is_finite(value) ? value : *corrected(a, b, i, part);
  }

  /// Sets the samples that `each` visits from the taps along one axis, and marks the saturated
  /// ones. The loops have no branches, so that a CPU vectorises them.
  template <class Each>
  CENTERBURST_TEAM_CODE void blend_readings(const Taps& taps, const Axis& axis, Index a, Index b,
                                            int part, Precise* out, const Each& each) const {
    const SaturationTest levels = levels_;
    visit_sample_type(frames_.type, [&]<class Sample>(Sample) {
      const Sample* own =
          static_cast<const Sample*>(frames_.stored) + frames_.stored_place(origin_, a, b, 0, part);
      const Index stride = axis.stride.stored;
      const Index sample_stride = frames_.sample_stride;
      each([&](int i) CENTERBURST_INLINED {
        Sample low = own[i * sample_stride];
        Sample high = low;
        const Precise value = taps.blend_all([&](int tap) CENTERBURST_INLINED {
          const Sample sample = own[tap * stride + i * sample_stride];
          low = lesser(low, sample), high = greater(high, sample);
          return precise(sample);
        });
        const bool is_usable =
            std::is_integral_v<Sample> || (is_finite(precise(low)) && is_finite(precise(high)));
        out[i] = with_mark(is_usable ? value : precise(NAN),
                           is_usable && levels.is_reached(precise(low), precise(high)));
      });
    });
    if (frames_.corrected == nullptr) return;
    const Precise* own = corrected(a, b, 0, part);
    const Index stride = axis.stride.pixels * pixel_.parts * pixel_.samples;
    each([&](int i) CENTERBURST_INLINED {
      const Precise value =
          taps.blend_all([&](int tap) CENTERBURST_INLINED { return own[tap * stride + i]; });
      out[i] = with_mark(is_finite(out[i]) ? value : precise(NAN), is_marked(out[i]));
    });
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE const Precise* corrected(Index a, Index b, int i,
                                                               int part) const {
    return static_cast<const Precise*>(frames_.corrected) +
           (frames_.row_number(origin_, a, b) * pixel_.parts + part) * pixel_.samples + i;
  }

  CENTERBURST_TEAM_CODE static bool is_finite(Precise value) {
    return absolute(plain(value)) <= FLT_MAX;
  }

  const Path& path_;
  const FrameView& frames_;
  PixelSamples& pixel_;
  FrameView::Stride origin_;
  typename Path::Point point_;
  SaturationTest levels_;
  /// Whether a stored reading was.
  bool is_saturated_ = false;
};

}  // namespace centerburst
