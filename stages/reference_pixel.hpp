#pragma once

#include <Eigen/Core>
#include <complex>
#include <cstdint>
#include <optional>

#include "centerburst/flags.hpp"
#include "stages/reference_dft.hpp"
#include "stages/stage.hpp"

namespace centerburst {

/// A row for each sample or bin, and a second column if they are complex.
using Values = Eigen::ArrayXXd;

Eigen::ArrayXcd as_complex(const Values& values);
Values from_complex(const Eigen::ArrayXcd& numbers);
bool is_constant(const Values& values);

/// What the reference knows of the tile that a pixel belongs to. Serves one thread.
class ReferenceContext {
 public:
  virtual ~ReferenceContext() = default;

  /// With `samples`, only the values that serve those.
  [[nodiscard]] virtual Values table_row(TableSlot slot, const Shape& position,
                                         std::optional<IndexRange> samples) const = 0;
  /// On the sweep of that number, and on that of a pixel.
  [[nodiscard]] virtual const SweepVerdict& verdict(Index sweep) const = 0;
  [[nodiscard]] virtual const SweepVerdict& verdict_at(const Shape& position) const = 0;
  /// The ZPD that a fast backend chose, which is taken if it ties with the reference's.
  [[nodiscard]] virtual std::optional<Index> proposed_zpd(const Shape& position) const = 0;
  virtual void report_zpd(const Shape& position, Index zpd) = 0;

  /// Whether to set a flag, given the outcome of its test and whether rounding could turn that.
  bool decide(bool outcome, bool is_close) {
    had_close_call |= is_close;
    return is_close ? close_calls.value_or(outcome) : outcome;
  }

  ReferenceDft dft;
  Index passes = 1;
  /// If set, how all close calls go.
  std::optional<bool> close_calls;
  bool had_close_call = false;
};

/// One pixel on its way through the float64 reference.
struct ReferencePixel {
  ReferenceContext* context;
  Shape position;
  /// The interferogram; after `fft`, the spectrum. Before that, zeros if the pixel is unusable.
  Values x;
  /// The centre of the interferogram that Mertz's method sets aside, with the ZPD in its middle
  /// row, and after `fft` its transform.
  Values phase_segment = {};
  Eigen::ArrayXcd phase_spectrum = {};
  /// Set if x is these readings alone.
  std::optional<IndexRange> only_samples = {};
  Index zpd = 0;
  std::uint32_t flags = 0;

  // What validation needs beside the values.

  /// How far each bin moves, to first order, under an error as large as the norm of the whole
  /// transform. Infinite where the phase is undetermined, and empty for an interferogram.
  Eigen::ArrayXd sensitivity = {};
  /// The error, as a fraction of that norm, that would take each bin from a number to NaN or back.
  Eigen::ArrayXd nan_distance = {};
  /// How far float64 rounding of a subtracted DC level may have moved each sample.
  double rounding = 0;
  /// How far the fast backends' float32 weights may have moved each sample onto even steps.
  double resampling_error = 0;

  [[nodiscard]] bool is_usable() const { return (flags & flag::unusable) == 0; }
  [[nodiscard]] bool is_lost() const {
    return (flags & (flag::not_finite | flag::replaced)) == flag::not_finite;
  }
  [[nodiscard]] Values table(TableSlot slot) const {
    return context->table_row(slot, position, only_samples);
  }
  /// How far its burst lies from the ZPD, for a chain that follows slips.
  [[nodiscard]] double slip() const { return context->verdict_at(position).slip; }
  /// A map's value at every sample, in the shape of x.
  [[nodiscard]] Values table_along_opd(TableSlot slot) const;

  /// From the table that StageContext::path_numbers has given.
  [[nodiscard]] Index path_number(TableSlot slot) const {
    return slot == no_table ? 0 : static_cast<Index>(table(slot)(0, 0));
  }

  /// Takes new samples, or is lost if float32 cannot hold them. An unusable pixel stays as it is.
  void replace_samples(const Values& samples);
  /// Sets `resampling_error`, before x is resampled.
  void note_resampling();
  /// The same for every bin, none of which an error can make NaN.
  void set_sensitivity(double norm);
  /// Turns the zeros of a pixel that is not finite into the NaNs that it shows.
  void show_loss();
  /// Makes bins that float32 cannot hold NaN.
  void void_overflow();
};

/// The mean of pixels, and what validation needs of it.
class PixelMean {
 public:
  void add(const ReferencePixel& pixel);
  [[nodiscard]] Index count() const { return count_; }
  /// Gives `pixel` the mean's values. Its flags stay.
  void store_mean(ReferencePixel& pixel) const;
  /// Their sum, about the mean.
  [[nodiscard]] const Values& squared_deviations() const { return squared_deviations_; }

 private:
  Index count_ = 0;
  Values mean_;
  Values squared_deviations_;
  Eigen::ArrayXd sensitivity_sum_;
  Eigen::ArrayXd nan_distance_;
  double rounding_ = 0;
};

}  // namespace centerburst
