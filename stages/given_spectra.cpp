// X <- the input as it is, in ascending order of the wavenumber.

#include "stages/given_spectra.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

double mean_step(const std::vector<double>& axis) {
  return (axis.back() - axis.front()) / static_cast<double>(axis.size() - 1);
}

std::vector<double> read_even_axis(const Options& source, Index bins, const StageContext& context) {
  const ArrayInfo array = context.describe(source);
  if (array.format.is_complex || squeezed(array.shape) != Shape{bins}) {
    source.reject(
        fmt::format("is {}, and must be a list of {} real numbers, one for each bin. Check it and "
                    "input.opd_axis, which is the axis of the bins.",
                    to_string(array.shape), bins));
  }
  std::vector<double> axis = context.values(source);
  const double step = mean_step(axis);
  for (Index bin = 0; bin < bins; ++bin) {
    // A file may have rounded them to a few decimals, or to float32.
    const double room = 0.01 * std::abs(step) + 2e-7 * std::abs(axis[bin]);
    const double even = axis.front() + static_cast<double>(bin) * step;
    if (!std::isnormal(step) || !(std::abs(axis[bin] - even) <= room) ||
        std::abs(axis[bin] / step) > 0x1p40) {
      source.reject(fmt::format(
          "must rise or fall in even steps, and has {:g} cm-1 at bin {}, between {:g} and {:g}.",
          axis[bin], bin, axis.front(), axis.back()));
    }
  }
  return axis;
}

class GivenSpectra final : public PixelStage {
 public:
  GivenSpectra(SampleFormat format, Signal& signal, StageContext& context) {
    std::vector<double> axis =
        read_even_axis(context.instrument().source("wavenumber"), signal.length, context);
    signal.is_complex |= context.find_stage("calibration") != nullptr;
    load_ = {format, static_cast<int>(signal.length), signal.parts(), axis.front() > axis.back()};
    if (load_.is_descending) std::ranges::reverse(axis);

    // Any transform with these bins will do for the stages that ask about it.
    const auto length = static_cast<Index>(std::bit_ceil(2 * axis.size()));
    const double step = mean_step(axis);
    const double first = axis.front() / step;
    signal.opd_step_cm = 1 / (step * static_cast<double>(length));
    signal.bins = {length, length, std::llround(first)};
    signal.bins->given = {signal.bins->first, first - std::round(first), share(std::move(axis))};
    signal.quantity = "spectrum";
    signal.units.clear();
    signal.is_density = true;
  }

  void apply(ReferencePixel& pixel) const override {
    Values x = Values::Zero(load_.bins, load_.parts);
    x.leftCols(pixel.x.cols()) = pixel.x;
    if (load_.is_descending) x.colwise().reverseInPlace();
    double squares = 0;
    for (auto bin : x.rowwise()) {
      if ((bin.abs() <= std::numeric_limits<float>::max()).all()) {
        squares += bin.square().sum();
      } else {
        bin = std::numeric_limits<double>::quiet_NaN();
      }
    }
    pixel.flags = x.isNaN().all()                ? flag::not_finite
                  : (x.cast<float>() == 0).all() ? flag::constant
                                                 : 0;
    pixel.x = x;
    pixel.set_sensitivity(std::sqrt(squares));
  }

  void lower(std::vector<Op>& ops) const override { ops.emplace_back(load_); }

  [[nodiscard]] Index reference_bytes() const override {
    return 4 * Index{load_.bins} * size_of<double>;
  }

 private:
  op::LoadSpectra load_;
};

}  // namespace

std::unique_ptr<Stage> make_given_spectra(SampleFormat format, Signal& signal,
                                          StageContext& context) {
  return std::make_unique<GivenSpectra>(format, signal, context);
}

}  // namespace centerburst
