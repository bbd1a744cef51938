// Keeps the bins with min <= wavenumber <= max.

#include <fmt/core.h>

#include <limits>

#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

class Crop final : public PixelStage {
 public:
  Crop(const Options& options, Signal& signal) : parts_(signal.parts()) {
    constexpr double unbounded = std::numeric_limits<double>::infinity();
    const double min = options.find<double>("min").value_or(-unbounded);
    const double max = options.find<double>("max").value_or(unbounded);
    if (min == -unbounded && max == unbounded) options.reject("needs min or max, in cm-1.");
    if (min > max) options.reject("min", "lies above max. Swap the two.");

    Index end = signal.length;
    while (first_ < end && signal.coordinate(first_) < min) ++first_;
    while (first_ < end && signal.coordinate(end - 1) > max) --end;
    count_ = end - first_;
    if (count_ == 0) {
      options.reject(
          fmt::format("keeps no bin: the spectrum runs from {:g} to {:g} cm-1 in steps "
                      "of {:g}. Widen the range, or check the instrument's OPD step.",
                      signal.coordinate(0), signal.coordinate(signal.length - 1),
                      signal.coordinate(1) - signal.coordinate(0)));
    }
    signal.bins->is_cut_below |= first_ > 0;
    signal.bins->is_cut_above |= end < signal.length;
    signal.bins->first += first_;
    signal.length = count_;
  }

  void apply(ReferencePixel& pixel) const override {
    pixel.x = pixel.x.middleRows(first_, count_).eval();
    pixel.sensitivity = pixel.sensitivity.segment(first_, count_).eval();
    pixel.nan_distance = pixel.nan_distance.segment(first_, count_).eval();
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(op::SelectBins{first_, count_, parts_});
  }

  [[nodiscard]] Index reference_bytes() const override { return 2 * count_ * size_of<double>; }

 private:
  int parts_;
  Index first_ = 0;
  Index count_ = 0;
};

}  // namespace

template <>
StageType describe_stage<stage::Crop>() {
  return {.name = "crop",
          .summary = "Keeps a band of the spectrum",
          .options = {{.name = "min",
                       .type = OptionType::real,
                       .help = "the lowest wavenumber kept, in cm-1",
                       .field = field<&stage::Crop::min>},
                      {.name = "max",
                       .type = OptionType::real,
                       .help = "the highest wavenumber kept, in cm-1",
                       .field = field<&stage::Crop::max>}},
          .follows = {"fft"},
          .needs = {"fft"},
          .make = make_stage<Crop>};
}

}  // namespace centerburst
