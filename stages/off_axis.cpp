// A ray at the angle theta to the optical axis sees every OPD times s = cos theta, so a line at
// sigma appears at s sigma. The true spectrum is s X(s sigma).

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "stages/interpolation.hpp"
#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

TableSlot read_scales(const Options& options, const Signal& signal, StageContext& context) {
  if (const Options* map = options.find_source("scale")) return context.map(*map, false);
  if (const auto scale = options.find<double>("scale")) {
    return context.computed_map(Shape(signal.pixels.size(), 1),
                                [scale](const Shape& /*pixel*/) { return *scale; });
  }
  const auto centre = options.find<std::vector<double>>("optical_axis");
  if (!centre)
    options.reject("needs a number or a source as its scale, or optical_axis and focal_length.");
  const std::vector<Index> axes = signal.image_axes();
  if (centre->size() != axes.size()) {
    options.reject("optical_axis",
                   fmt::format("has {} numbers, and the image has {} axes. Give one for each.",
                               centre->size(), axes.size()));
  }
  Shape image(signal.pixels.size(), 1);
  for (const Index axis : axes) image[axis] = signal.pixels[axis];
  const auto cosine = [axes, centre = *centre, gathers = signal.gathers, origin = signal.origin,
                       focal_length = options.get<double>("focal_length")](const Shape& pixel) {
    // A binned pixel lies in the middle of its block.
    const Box block = trace_back(gathers, Box::at(pixel));
    double distance = focal_length;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const Index start = origin[axes[i]] + block.start[axes[i]];
      const auto twice = static_cast<double>(2 * start + block.extent[axes[i]] - 1);
      distance = std::hypot(distance, twice / 2 - centre[i]);
    }
    return focal_length / distance;
  };
  Shape farthest(image.size(), 0);
  for (const Index axis : axes) {
    Shape across = farthest;
    across[axis] = image[axis] - 1;
    if (cosine(across) < cosine(farthest)) farthest = across;
  }
  if (cosine(farthest) < op::Interpolate::least_scale) {
    options.reject("focal_length",
                   "puts pixels more than 60 degrees off the axis. Give it in pixels: the length "
                   "over the pixels' pitch.");
  }
  return context.computed_map(image, cosine);
}

class OffAxis final : public PixelStage {
 public:
  OffAxis(const Options& options, Signal& signal, StageContext& context)
      : input_(signal), scales_(read_scales(options, signal, context)) {
    const auto& given = signal.bins->given;
    const double first = static_cast<double>(signal.bins->first) + (given ? given->fraction : 0);
    interpolation_ = context.once([&] {
      context.reserve(2 * signal.length * size_of<double>);
      std::vector<double> bins(signal.length);
      std::iota(bins.begin(), bins.end(), first);
      return Interpolation(Interpolator::sinc, std::move(bins),
                           std::vector<double>(signal.length, 1), first);
    });
    signal.bins->is_interpolated = true;
    signal.bins->scale_table = scales_;
  }

  void apply(ReferencePixel& pixel) const override { interpolation_->apply(pixel, scales_); }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(interpolation_->lower(input_.parts(), scales_));
  }

  [[nodiscard]] Index reference_bytes() const override {
    return 5 * input_.length * size_of<double>;
  }

  [[nodiscard]] std::optional<std::string> warning(Index zpd) const override {
    return warn_of_coarse_bins(input_, zpd, "off_axis");
  }

 private:
  Signal input_;
  TableSlot scales_;
  std::shared_ptr<const Interpolation> interpolation_;
};

Json write_scale(const void* typed, const OptionSpec& option, Recipe& recipe) {
  return member_of(typed, &stage::OffAxis::scale)
             ? field<&stage::OffAxis::scale>(typed, option, recipe)
             : field<&stage::OffAxis::uniform_scale>(typed, option, recipe);
}

}  // namespace

template <>
StageType describe_stage<stage::OffAxis>() {
  OptionSpec scale = source_option(
      "scale", "a line's apparent wavenumber over its true one, for all pixels or for each",
      write_scale);
  scale.type = OptionType::real;
  scale.min = op::Interpolate::least_scale;
  scale.max = 1 / op::Interpolate::least_scale;
  return {
      .name = "off_axis",
      .summary = "Puts the spectra of pixels off the optical axis onto the true wavenumbers",
      .options = {scale,
                  {.name = "optical_axis",
                   .type = OptionType::reals,
                   .help = "instead, where the axis meets the image, in the input's pixels from "
                           "the first one's centre",
                   .alternative = "scale",
                   .field = field<&stage::OffAxis::optical_axis>},
                  {.name = "focal_length",
                   .type = OptionType::positive_real,
                   .help = "with optical_axis, in the input's pixels",
                   .alternative = "scale",
                   .field = field<&stage::OffAxis::focal_length>}},
      .precedes = {"crop", "ratio", "calibration", "resample"},
      .follows = {"fft"},
      .needs = {"fft"},
      .at_most_once = true,
      .gives_nan_if = "its scale is not a factor from 0.5 to 2",
      .make = make_stage<OffAxis>};
}

}  // namespace centerburst
