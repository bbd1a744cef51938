#pragma once

// A LineKernel. For each line it fetches every column's later reading, corrects those side by side,
// and blends them with the readings that it kept from the line before.

#include "kernels/cpu/simd/one_thread.hpp"
#include "kernels/cpu/simd_kernels.hpp"
#include "kernels/track.hpp"

namespace centerburst::cpu::CENTERBURST_ISA {

class LineMaker {
 public:
  CENTERBURST_INLINE LineMaker(const LineKernel& kernel, const SampleRows& rows, double* scratch)
      : kernel_(kernel),
        rows_(rows),
        columns_(rows.samples),
        pitch_(line_scratch_doubles(columns_, 1) / 8),
        earlier_(scratch),
        later_(scratch + pitch_),
        stored_(scratch + 2 * pitch_),
        places_(reinterpret_cast<Index*>(scratch + 3 * pitch_)),
        last_places_(places_ + pitch_),
        shares_(reinterpret_cast<float*>(scratch + 5 * pitch_)),
        terms_(scratch + 6 * pitch_) {}

  CENTERBURST_INLINE void run(const Track& track, void* lines) {
    prepare(track);
    const Index count = kernel_.assemble.frames.along.outputs.value();
    Saturated before = fetch(places_, 0);
    for (Index line = 0; line < count; ++line) {
      std::swap(earlier_, later_);
      const Saturated after =
          fetch(line + 1 < count ? places_ : last_places_, (line + 1) * track.frame_stride());
      const Index pixel = track.pixel(line);
      rows_.flags[pixel] = before.anywhere || after.with_share ? flag::saturated : 0;
      blend(lines, pixel);
      before = after;
    }
  }

 private:
  static constexpr Index lines_ahead = 8;

  struct Saturated {
    bool anywhere = false;
    /// In a column whose later reading counts.
    bool with_share = false;
  };

  CENTERBURST_INLINE void prepare(const Track& track) {
    for (int c = 0; c < columns_; ++c) {
      const auto [frames, share] = kernel_.assemble.waits[c];
      places_[c] = track.reading(frames, c);
      // After the last line, a column without a share may have no frame left.
      last_places_[c] = places_[c] - (share == 0 ? track.frame_stride() : 0);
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

  /// Makes `later_` the corrected readings.
  CENTERBURST_INLINE Saturated fetch(const Index* places, Index shift) {
    double* const x = later_;
    const int columns = columns_;
    const FrameView& frames = kernel_.assemble.frames;
    const RowStats extremes = visit_sample_type(frames.type, [&]<class Sample>(Sample) {
      const Sample* from = static_cast<const Sample*>(frames.stored) + shift;
      // Each column moves on by a frame a line, which the processor's own prefetcher cannot follow.
      const Sample* ahead = from + lines_ahead * frames.along.stride.stored;
      for (int c = 0; c < columns; c += 32 / static_cast<int>(sizeof(Sample)))
        __builtin_prefetch(ahead + places[c]);
      auto* row = reinterpret_cast<Sample*>(stored_);
#pragma GCC unroll 8
      for (int c = 0; c < columns; ++c) row[c] = from[places[c]];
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
      if (levels.is_reached(later_[c])) found = {true, found.with_share || shares_[c] != 0};
    }
    return found;
  }

  CENTERBURST_INLINE void correct(const op::Rescale& /*op*/, const double* terms) const {
    OneThread::fill(later_, columns_, [x = later_, terms, pitch = pitch_](int c) {
      return within_float_range(op::Rescale::Terms{terms[c], terms[pitch + c]}.applied_to(x[c]));
    });
  }

  CENTERBURST_INLINE void correct(const op::Polynomial& op, const double* /*terms*/) const {
    const auto peak = bits_as<double>(OneThread::replace(
        later_, columns_, [&](auto& x, const auto& /*beside*/) { op.apply(x); }));
    if (!(peak <= FLT_MAX))
      OneThread::fill(later_, columns_, [x = later_](int c) { return within_float_range(x[c]); });
  }

  CENTERBURST_INLINE void blend(void* lines, Index pixel) const {
    const auto sample = [a = earlier_, b = later_, shares = shares_](int c) {
      return a[c] + towards(a[c], b[c], shares[c]);
    };
    if (kernel_.numbers == HandedOn::precise)
      return OneThread::fill(static_cast<double*>(lines) + pixel * columns_, columns_, sample);
    const double level = typical_level(columns_, sample);
    OneThread::fill(static_cast<float*>(lines) + pixel * columns_, columns_,
                    [a = earlier_, b = later_, shares = shares_, level](int c) {
                      return levelled_sample(a[c], b[c], shares[c], level);
                    });
  }

  const LineKernel& kernel_;
  const SampleRows& rows_;
  int columns_;
  Index pitch_;
  double* earlier_;
  double* later_;
  void* stored_;
  Index* places_;
  Index* last_places_;
  float* shares_;
  double* terms_;
};

[[gnu::flatten]] inline void run_lines(const LineKernel& kernel, const SampleRows& rows,
                                       void* lines, double* scratch) {
  const FrameView& frames = kernel.assemble.frames;
  LineMaker maker(kernel, rows, scratch);
  for (Index track = 0; track < Track::count(frames, rows.pixels); ++track)
    maker.run(Track(frames, track), lines);
}

}  // namespace centerburst::cpu::CENTERBURST_ISA
