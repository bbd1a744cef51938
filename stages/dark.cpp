// x <- x - dark

#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

class Dark final : public PixelStage {
 public:
  Dark(const Options& options, const Signal& signal, StageContext& context)
      : samples_(signal.length), frame_(context.map(options.source("frame"), true)) {}

  void apply(ReferencePixel& pixel) const override {
    pixel.replace_samples(pixel.x - pixel.table_along_opd(frame_));
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(op::Rescale{.offset = {frame_}});
  }

  [[nodiscard]] Index reference_bytes() const override { return 3 * samples_ * size_of<double>; }

 private:
  Index samples_;
  TableSlot frame_;
};

}  // namespace

template <>
StageType describe_stage<stage::Dark>() {
  return {.name = "dark",
          .summary = "Subtracts what the detector reads without light",
          .options = {source_option("frame", "that reading, for each pixel or for each sample",
                                    field<&stage::Dark::frame>)},
          .precedes = {"flat_field", "binning", "resample_opd", "zpd", "fft"},
          .acts_on_readings = true,
          .needs_real_samples = true,
          .at_most_once = true,
          .make = make_stage<Dark>};
}

}  // namespace centerburst
