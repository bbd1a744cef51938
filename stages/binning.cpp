// The mean of the usable and unmasked interferograms in each block of pixels.

#include <fmt/core.h>

#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

Gather read_blocks(const Options& options, const Signal& signal) {
  auto sizes = options.get<std::vector<Index>>("size");
  const std::vector<Index> axes = sizes.size() == 1 ? signal.image_axes() : signal.spatial_axes();
  if (axes.empty()) options.reject("has no pixels to join. Remove it.");
  if (sizes.size() == 1) sizes.assign(axes.size(), Index{sizes.front()});
  if (sizes.size() != axes.size()) {
    options.reject("size", fmt::format("has {} numbers. Give one, or one for each of the {} axes "
                                       "beside the OPD and the sweeps.",
                                       sizes.size(), axes.size()));
  }
  Gather blocks(signal.pixels);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    // The last block of a larger cube keeps the step of the others, however few pixels it has.
    const Index size = std::min(sizes[i], signal.origin[axes[i]] + signal.pixels[axes[i]]);
    blocks.axes[axes[i]] = {.step = size, .count = size};
  }
  return blocks;
}

class Binning final : public Stage {
 public:
  Binning(const Options& options, Signal& signal)
      : samples_(signal.length), blocks_(read_blocks(options, signal)) {
    signal.apply(blocks_);
  }

  [[nodiscard]] ReferencePixel evaluate(const Shape& position,
                                        const Upstream& upstream) const override {
    ReferencePixel pixel{};
    PixelMean usable;
    PixelMean all;
    std::uint32_t usable_flags = 0;
    std::uint32_t all_flags = 0;
    const Box block = blocks_.needs(Box::at(position));
    for_each_point(block, [&](const Shape& member) {
      pixel = upstream(member);
      all_flags |= pixel.flags;
      all.add(pixel);
      if (!pixel.is_usable() || (pixel.flags & flag::masked) != 0) return;
      usable.add(pixel);
      usable_flags |= pixel.flags;
    });
    (usable.count() > 0 ? usable : all).store_mean(pixel);
    if (usable.count() < volume(block.extent)) usable_flags |= flag::partial_block;
    pixel.flags = usable.count() > 0 ? usable_flags : all_flags;
    if (!pixel.is_usable()) pixel.x.setZero();
    pixel.position = position;
    return pixel;
  }

  void lower(std::vector<Op>& ops) const override { ops.emplace_back(op::BinPixels{}); }

  [[nodiscard]] Index reference_bytes() const override { return 10 * samples_ * size_of<double>; }

 private:
  Index samples_;
  Gather blocks_;
};

}  // namespace

template <>
StageType describe_stage<stage::Binning>() {
  return {.name = "binning",
          .summary =
              "Averages the interferograms of blocks of pixels, leaving out dead and masked ones",
          .options = {{.name = "size",
                       .type = OptionType::integers,
                       .help = "the side of a block in the image, or its length along each axis "
                               "beside the OPD and the sweeps",
                       .min = 1,
                       .field = field<&stage::Binning::size>}},
          .precedes = {"zpd", "fft"},
          .at_most_once = true,
          .make = make_stage<Binning>};
}

}  // namespace centerburst
