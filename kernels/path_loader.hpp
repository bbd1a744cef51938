#pragma once

#include "kernels/frame_view.hpp"
#include "kernels/taps.hpp"

namespace centerburst {

/// Fills a pixel in place of an op::Load, with each sample interpolated from readings around it.
/// `Path` is an op that says where those lie. For a Point, whose member `across` is its position on
/// that axis, it has
///
///   along(point, sample, samples)       a sample's position along
///   across(point, sample, samples, a)   that across, at the position `a` along
///   moves_samples_alike()               whether that is the same for all samples
///   taps_along(), taps_across()         without knots if linear, or if nothing moves that way
///   flags(point)                        what the path adds to the pixel's flags
template <class Path>
class PathLoader {
 public:
  CENTERBURST_TEAM_CODE PathLoader(const Path& path, PixelSamples& pixel)
      : path_(path),
        frames_(path.frames),
        pixel_(pixel),
        origin_(frames_.origin(pixel.number)),
        point_(path.point(pixel.number)),
        levels_(path.load.saturation) {}

  template <class Team>
  CENTERBURST_TEAM_CODE void run() {
    if (frames_.task == FrameView::Task::across_only) return shift<Team>();
    const auto fill = [&](const auto& sample) {
      Team::each(pixel_.samples, [&](int i) {
        const Between along = path_.along(point_, i, pixel_.samples);
        for (int part = 0; part < pixel_.parts; ++part)
          pixel_.part(part)[i] = along.is_lost() ? precise(NAN) : sample(along, i, part);
      });
    };
    if (frames_.task == FrameView::Task::along_only) {
      fill([&](Between along, int i, int part) { return from_shifted(along, i, part); });
    } else if (path_.taps_along().knots.size == 0) {
      fill([&](Between along, int i, int part) { return linear(along, i, part); });
    } else {
      fill([&](Between along, int i, int part) { return from_frames(along, i, part); });
    }
    pixel_.zpd = path_.load.fallback_zpd;
    const std::uint32_t flags = path_.flags(point_) | (is_saturated_ ? flag::saturated : 0);
    const auto either = [](std::uint32_t a, std::uint32_t b) { return a | b; };
    path_.load.template set_flags<Team>(pixel_, Team::reduce(flags, either));
  }

 private:
  using Axis = FrameView::Axis;

  /// The pixel is one of the input's, and gets the values of an output.
  template <class Team>
  CENTERBURST_TEAM_CODE void shift() {
    const Index place = frames_.across.within_tile(pixel_.number);
    if (place >= frames_.shifted_count)
      return Team::fill(pixel_.x, pixel_.parts * pixel_.samples,
                        [](int /*i*/) { return Precise{}; });
    point_.across = frames_.first_shifted + place;
    const Index a = frames_.along.position(pixel_.number);
    Between across{-1, NAN};
    Taps taps;
    Team::each(pixel_.samples, [&](int i) {
      if (across.index < 0 || !path_.moves_samples_alike()) {
        across = path_.across(point_, i, pixel_.samples, a);
        if (!across.is_lost()) taps = path_.taps_across().around(across, frames_.across.length);
      }
      for (int part = 0; part < pixel_.parts; ++part) {
        is_saturated_ = false;
        const Precise value = across.is_lost()
                                  ? precise(NAN)
                                  : blend_readings(taps, frames_.across, a, across.index, i, part);
        pixel_.part(part)[i] = with_mark(value, is_saturated_);
      }
    });
  }

  CENTERBURST_TEAM_CODE Precise from_shifted(Between along, int i, int part) {
    const Index pitch = pixel_.parts * pixel_.samples + FrameView::shifted_padding;
    const Index b = frames_.across.first_input + point_.across - frames_.across.first_output;
    const double* own = static_cast<const double*>(frames_.shifted) +
                        frames_.row_number(origin_, along.index, b) * pitch +
                        part * pixel_.samples + i;
    const Index stride = frames_.along.stride.pixels * pitch;
    std::uint64_t all_bits = 0;
    const Precise value =
        path_.taps_along().around(along, frames_.along.length).blend([&](int tap) {
          const auto bits = bits_as<std::uint64_t>(read_only(own + tap * stride));
          all_bits |= bits;
          return with_mark(bits_as<Precise>(bits), false);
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
    if (path_.taps_across().knots.size == 0)
      return blend_readings(taps, frames_.along, along.index, point_.across, i, part);
    const auto in_frame = [&](int tap) {
      const Index a = along.index + tap;
      const Between across = path_.across(point_, i, pixel_.samples, a);
      if (across.is_lost()) return precise(NAN);
      const Precise centre = reading(a, across.index, i, part);
      Plain sum = 0;
      path_.taps_across()
          .around(across, frames_.across.length)
          .each_in_turn([&](int row, float weight) {
            sum += weight * difference(reading(a, across.index + row, i, part), centre);
          });
      return centre + sum;
    };
    const Precise centre = in_frame(0);
    Plain sum = 0;
    taps.each_in_turn(
        [&](int tap, float weight) { sum += weight * difference(in_frame(tap), centre); });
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

  /// The same for the taps along one axis, with one look at the type and one at the saturation.
  CENTERBURST_TEAM_CODE Precise blend_readings(const Taps& taps, const Axis& axis, Index a, Index b,
                                               int i, int part) {
    const Index place = frames_.stored_place(origin_, a, b, i, part);
    Precise lowest;
    Precise highest;
    const Precise value = visit_sample_type(frames_.type, [&]<class Sample>(Sample) {
      const Sample* own = static_cast<const Sample*>(frames_.stored) + place;
      auto low = +*own;
      auto high = low;
      const Precise blended = taps.blend([&](int tap) {
        const Sample sample = own[tap * axis.stride.stored];
        low = lesser(low, +sample), high = greater(high, +sample);
        return precise(sample);
      });
      lowest = precise(static_cast<Sample>(low)), highest = precise(static_cast<Sample>(high));
      return blended;
    });
    if (!is_finite(lowest) || !is_finite(highest)) return precise(NAN);
    is_saturated_ |= levels_.is_reached(lowest) || levels_.is_reached(highest);
    if (frames_.corrected == nullptr) return value;
    const Precise* own = corrected(a, b, i, part);
    const Index stride = axis.stride.pixels * pixel_.parts * pixel_.samples;
    return taps.blend([&](int tap) { return own[tap * stride]; });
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
