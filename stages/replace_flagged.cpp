// A flagged pixel becomes the mean of the unflagged ones among the eight around it.

#include <algorithm>

#include "core/flag_names.hpp"
#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

class ReplaceFlagged final : public Stage {
 public:
  ReplaceFlagged(const Options& options, Signal& signal)
      : values_(signal.length), around_(signal.pixels) {
    for (const std::string& name : options.get<std::vector<std::string>>("flags"))
      flags_ |= std::ranges::find(flag_names, name, &FlagName::name)->bit;
    // Before the end of the chain, only a pixel that a source leaves without any value has this
    // flag.
    if ((flags_ & flag::not_finite) != 0) flags_ |= flag::undefined;
    if (signal.image_axes().empty()) options.reject("finds no neighbours in one pixel. Remove it.");
    for (const Index axis : signal.image_axes()) around_.axes[axis] = {.first = -1, .count = 3};
    signal.apply(around_);
  }

  [[nodiscard]] ReferencePixel evaluate(const Shape& position,
                                        const Upstream& upstream) const override {
    ReferencePixel pixel = upstream(position);
    if ((pixel.flags & flags_) == 0) return pixel;
    PixelMean sound;
    for_each_point(around_.needs(Box::at(position)), [&](const Shape& place) {
      const ReferencePixel neighbour = upstream(place);
      if ((neighbour.flags & (flags_ | flag::unusable | flag::undefined)) == 0)
        sound.add(neighbour);
    });
    if (sound.count() == 0) return pixel;
    sound.store_mean(pixel);
    pixel.flags = (pixel.flags & ~flag::undefined) | flag::replaced;
    return pixel;
  }

  void lower(std::vector<Op>& ops) const override { ops.emplace_back(op::ReplaceFlagged{flags_}); }

  [[nodiscard]] Index reference_bytes() const override { return 12 * values_ * size_of<double>; }

 private:
  Index values_;
  Gather around_;
  std::uint32_t flags_ = 0;
};

Json write_flags(const void* typed, const OptionSpec& /*option*/, Recipe& /*recipe*/) {
  const auto flags = member_of(typed, &stage::ReplaceFlagged::flags);
  std::vector<Json> names;
  for (const auto& [bit, name] : flag_names) {
    if ((flags.value_or(0) & bit) != 0) names.emplace_back(name);
  }
  return flags ? Json::array(names) : Json();
}

}  // namespace

template <>
StageType describe_stage<stage::ReplaceFlagged>() {
  return {.name = "replace_flagged",
          .summary =
              "Gives flagged pixels the mean spectrum of their unflagged neighbours in the image",
          .options = {{.name = "flags",
                       .type = OptionType::choices,
                       .help = "the flags for which a pixel is replaced; not_finite includes "
                               "pixels that are dead in a source",
                       .fallback = "not_finite, constant, saturated, masked",
                       .choices = {"not_finite", "constant", "saturated", "zpd_at_edge",
                                   "spike_repaired", "partial_block", "no_burst", "sweep_rejected",
                                   "not_real", "masked", "gap"},
                       .field = write_flags}},
          .follows = {"fft", "average_sweeps", "off_axis", "axis_correction", "ratio",
                      "calibration", "resample"},
          .needs = {"fft"},
          .at_most_once = true,
          .make = make_stage<ReplaceFlagged>};
}

}  // namespace centerburst
