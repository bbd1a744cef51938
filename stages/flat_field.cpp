// x <- x / gain, or x / (frame - dark)

#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

class FlatField final : public PixelStage {
 public:
  FlatField(const Options& options, Signal& signal, StageContext& context)
      : samples_(signal.length) {
    if (const Options* frame = options.find_source("frame")) {
      divide_.gain.slot = context.map(*frame, true);
      if (const Options* dark = context.find_stage("dark"))
        divide_.gain_offset.slot = context.map(dark->source("frame"), true);
      signal.units.clear();
    } else if (const Options* gain = options.find_source("gain")) {
      divide_.gain.slot = context.map(*gain, true);
    } else {
      options.reject("needs a source as its gain or its frame, such as gain: {dataset: /gain}.");
    }
  }

  void apply(ReferencePixel& pixel) const override {
    Values gain = pixel.table_along_opd(divide_.gain.slot);
    if (divide_.gain_offset.exists()) gain -= pixel.table_along_opd(divide_.gain_offset.slot);
    pixel.replace_samples(pixel.x / gain);
  }

  void lower(std::vector<Op>& ops) const override { ops.emplace_back(divide_); }

  [[nodiscard]] Index reference_bytes() const override { return 5 * samples_ * size_of<double>; }

 private:
  Index samples_;
  op::Rescale divide_;
};

}  // namespace

template <>
StageType describe_stage<stage::FlatField>() {
  OptionSpec gain = source_option("gain", "the divisor, for each pixel or for each sample",
                                  field<&stage::FlatField::gain>);
  gain.alternative = "frame";
  return {.name = "flat_field",
          .summary = "Evens out the pixels' gains",
          .options = {gain, source_option("frame",
                                          "instead, the reading for an evenly lit scene; the dark "
                                          "stage's frame is subtracted from it",
                                          field<&stage::FlatField::frame>)},
          .precedes = {"binning", "resample_opd", "zpd", "fft"},
          .acts_on_readings = true,
          .at_most_once = true,
          .gives_nan_if = "its gain is 0, or its frame equals the dark one",
          .make = make_stage<FlatField>};
}

}  // namespace centerburst
