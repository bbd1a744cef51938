#include "tools/report/pixel_maps.hpp"

#include <atomic>

#include "core/flag_names.hpp"

namespace centerburst::report {
namespace {

static_assert(flag_names.back().bit <= UINT16_MAX, "the page has two bytes for a pixel's flags");

/// 0.44 MB of the page.
constexpr Index most_map_blocks = Index{256} * 256;

}  // namespace

PixelMaps::PixelMaps(const ResultFacts& facts)
    : thinning_(facts.pixels, most_map_blocks),
      flags_(thinning_.blocks()),
      zpds_(facts.has[Part::zpd] ? thinning_.blocks() : 0) {}

void PixelMaps::observe(const ResultTile& tile) {
  for (Index pixel = 0, count = volume(tile.box.extent); pixel < count; ++pixel) {
    if (tile.flags[pixel] == 0) continue;
    // A block may reach into the tiles of other threads.
    std::atomic_ref(flags_[thinning_.block_of(tile.box.point_at(pixel))]) |=
        static_cast<std::uint16_t>(tile.flags[pixel]);
  }
  if (zpds_.empty()) return;
  thinning_.for_each_kept(
      tile.box, [&](Index block, const Shape& position) { zpds_[block] = tile.zpd_at(position); });
}

Json PixelMaps::add_to(Page& page) const {
  return Json::object({{"steps", Json::array_of(thinning_.step())},
                       {"flag_names", describe_flags()},
                       {"flags", page.add(flags_)},
                       {"zpds", zpds_.empty() ? Json() : page.add(zpds_)}});
}

}  // namespace centerburst::report
