#pragma once

// A LineKernel. For each line it fetches every column's latest reading, corrects those side by
// side, and blends them with what it kept from the lines before.

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/cpu/simd/one_thread.hpp"
#include "kernels/cpu/simd_kernels.hpp"
#include "kernels/track.hpp"

namespace centerburst::cpu::CENTERBURST_ISA {

template <int Margin>
class LineMaker {
 public:
  CENTERBURST_INLINE LineMaker(const LineKernel& kernel, const SampleRows& rows, double* scratch)
      : kernel_(kernel),
        rows_(rows),
        columns_(rows.samples),
        pitch_(line_pitch(columns_)),
        stored_(scratch),
        places_(reinterpret_cast<Index*>(scratch + pitch_)),
        shares_(reinterpret_cast<float*>(scratch + 2 * pitch_)) {
    double* rest = scratch + 3 * pitch_;
    for (double*& row : readings_) row = std::exchange(rest, rest + pitch_);
    for (int n = 0; n < steps; ++n) rises_[n] = reinterpret_cast<float*>(rest) + n * pitch_;
    terms_ = rest + (Margin + 1) * pitch_;
  }

  CENTERBURST_INLINE void run(const Track& track, void* lines) {
    prepare(track);
    const auto count = static_cast<int>(kernel_.assemble.frames.along.outputs.value());
    // A bit for each of the latest frames.
    unsigned saturated_anywhere = 0;
    unsigned saturated_with_share = 0;
    for (int line = -steps; line < count; ++line) {
      std::rotate(readings_.begin(), readings_.begin() + 1, readings_.end());
      std::rotate(rises_.begin(), rises_.begin() + 1, rises_.end());
      const Saturated saturated = fetch(track, line + Margin + 1);
      saturated_anywhere = saturated_anywhere << 1 | (saturated.anywhere ? 1 : 0);
      saturated_with_share = saturated_with_share << 1 | (saturated.with_share ? 1 : 0);
      if (line == -steps) continue;
      OneThread::fill(rises_.back(), columns_, [a = readings_[Margin], b = latest()](int c) {
        return static_cast<float>(b[c] - a[c]);
      });
      if (line < 0) continue;
      const Index pixel = track.pixel(line);
      const bool is_saturated =
          (saturated_anywhere & 2U << Margin) != 0 || saturated_with_share % (2U << steps) != 0;
      rows_.flags[pixel] = is_saturated ? flag::saturated : 0;
      blend(lines, pixel);
    }
  }

 private:
  static constexpr int steps = 2 * Margin + 1;
  static constexpr Index lines_ahead = 8;

  [[nodiscard]] CENTERBURST_INLINE double* latest() const { return readings_.back(); }

  struct Saturated {
    bool anywhere = false;
    /// In a column that lies between frames, and so needs more than one.
    bool with_share = false;
  };

  CENTERBURST_INLINE void prepare(const Track& track) {
    for (int c = 0; c < columns_; ++c) {
      const auto [frames, share] = kernel_.assemble.waits[c];
      places_[c] = track.reading(frames, c);
      shares_[c] = share;
    }
    double* terms = terms_;
    for (const ReadingOp& op : kernel_.ops) {
      if (const auto* rescale = std::get_if<op::Rescale>(&op)) {
        const op::Rescale::Rows maps = rescale->rows_of(track.detector_row());
        for (int c = 0; c < columns_; ++c)
          terms[c] = maps[c].offset, terms[pitch_ + c] = maps[c].factor;
      }
      terms += 2 * pitch_;
    }
  }

  /// Makes `latest` the corrected readings, so many frames after each column's wait.
  CENTERBURST_INLINE Saturated fetch(const Track& track, int frame) {
    const Index* const places = places_;
    const ConstantView<Flight::Wait> waits = kernel_.assemble.waits;
    const int shortest = lesser(waits[0].frames, waits[columns_ - 1].frames);
    const int longest = greater(waits[0].frames, waits[columns_ - 1].frames);
    const bool is_inside =
        frame + shortest >= track.first_frame() && frame + longest <= track.last_frame();
    double* const x = latest();
    const int columns = columns_;
    const FrameView& frames = kernel_.assemble.frames;
    const RowStats extremes = visit_sample_type(frames.type, [&]<class Sample>(Sample) {
      const Sample* from = static_cast<const Sample*>(frames.stored) + frame * track.frame_stride();
      // Each column moves on by a frame a line, which the processor's own prefetcher cannot follow.
      const Sample* ahead = from + lines_ahead * frames.along.stride.stored;
      for (int c = 0; c < columns; c += 32 / static_cast<int>(sizeof(Sample)))
        __builtin_prefetch(ahead + places[c]);
      auto* row = reinterpret_cast<Sample*>(stored_);
      if (is_inside) {
#pragma GCC unroll 8
        for (int c = 0; c < columns; ++c) row[c] = from[places[c]];
      } else {
        for (int c = 0; c < columns; ++c) {
          const int there =
              std::clamp(frame + waits[c].frames, track.first_frame(), track.last_frame());
          row[c] = static_cast<const Sample*>(frames.stored)[track.reading(there, c)];
        }
      }
      return op::Load::convert<OneThread>(row, Constant<1>{}, columns, x);
    });
    const std::uint32_t flags = extremes.flags(kernel_.assemble.load.saturation);
    if ((flags & flag::not_finite) != 0)
      OneThread::fill(x, columns, [&](int c) { return within_float_range(x[c]); });
    const Saturated saturated =
        (flags & (flag::saturated | flag::not_finite)) != 0 ? find_saturated() : Saturated{};
    const double* terms = terms_;
    for (const ReadingOp& any_op : kernel_.ops) {
      std::visit([&](const auto& op) { correct(op, terms); }, any_op);
      terms += 2 * pitch_;
    }
    return saturated;
  }

  [[nodiscard]] CENTERBURST_INLINE Saturated find_saturated() const {
    const SaturationTest levels(kernel_.assemble.load.saturation);
    Saturated found;
    for (int c = 0; c < columns_; ++c) {
      if (levels.is_reached(latest()[c])) found = {true, found.with_share || shares_[c] != 0};
    }
    return found;
  }

  CENTERBURST_INLINE void correct(const op::Rescale& /*op*/, const double* terms) const {
    OneThread::fill(latest(), columns_, [x = latest(), terms, pitch = pitch_](int c) {
      return within_float_range(op::Rescale::Terms{terms[c], terms[pitch + c]}.applied_to(x[c]));
    });
  }

  CENTERBURST_INLINE void correct(const op::Polynomial& op, const double* /*terms*/) const {
    const auto peak = bits_as<double>(OneThread::replace(
        latest(), columns_, [&](auto& x, const auto& /*beside*/) { op.apply(x); }));
    if (!(peak <= FLT_MAX))
      OneThread::fill(latest(), columns_,
                      [x = latest()](int c) { return within_float_range(x[c]); });
  }

  CENTERBURST_INLINE void blend(void* lines, Index pixel) const {
    const auto added = [weights = kernel_.assemble.step_weights.data, columns = Index{columns_},
                        rises = rises_, shares = shares_](int c) {
      return towards<Margin>(
          shares[c], [&](int n) { return weights[n * columns + c]; },
          [&](int n) { return rises[n][c]; });
    };
    const double* const own = readings_.front();
    const auto sample = [own, added](int c) { return own[c] + added(c); };
    if (kernel_.numbers == HandedOn::precise)
      return OneThread::fill(static_cast<double*>(lines) + pixel * columns_, columns_, sample);
    const double level = typical_level(columns_, sample);
    OneThread::fill(
        static_cast<float*>(lines) + pixel * columns_, columns_,
        [own, added, level](int c) { return levelled_sample(own[c], added(c), level); });
  }

  const LineKernel& kernel_;
  const SampleRows& rows_;
  int columns_;
  Index pitch_;

  void* stored_;
  Index* places_;
  float* shares_;
  double* terms_;
  /// From the line's own on.
  std::array<double*, Margin + 2> readings_;
  std::array<float*, steps> rises_;
};

template <int Margin>
[[gnu::flatten]] void make_lines(const LineKernel& kernel, const SampleRows& rows, void* lines,
                                 double* scratch) {
  const FrameView& frames = kernel.assemble.frames;
  LineMaker<Margin> maker(kernel, rows, scratch);
  for (Index track = 0; track < Track::count(frames, rows.pixels); ++track)
    maker.run(Track(frames, track), lines);
}

inline void run_lines(const LineKernel& kernel, const SampleRows& rows, void* lines,
                      double* scratch) {
  (kernel.assemble.margin > 0 ? make_lines<tap_margin> : make_lines<0>)(kernel, rows, lines,
                                                                        scratch);
}

}  // namespace centerburst::cpu::CENTERBURST_ISA
