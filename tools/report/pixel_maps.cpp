#include "tools/report/pixel_maps.hpp"

#include <atomic>

#include "core/flag_names.hpp"

namespace centerburst::report {
namespace {

static_assert(flag_names.back().bit <= UINT16_MAX, "the page has two bytes for a pixel's flags");

/// 0.44 MB of the page.
constexpr Index most_map_blocks = Index{256} * 256;

}  // namespace

PixelMaps::PixelMaps(const Chain& chain)
    : chain_(chain),
      thinning_(chain.output.pixels, most_map_blocks),
      flags_(thinning_.blocks()),
      zpds_(chain.output.zpd_level ? thinning_.blocks() : 0) {}

void PixelMaps::observe(const Tile& tile) {
  for (Index pixel = 0, count = tile.pixels(); pixel < count; ++pixel) {
    if (tile.flags[pixel] == 0) continue;
    // A block may reach into the tiles of other threads.
    std::atomic_ref(flags_[thinning_.block_of(tile.box.point_at(pixel))]) |=
        static_cast<std::uint16_t>(tile.flags[pixel]);
  }
  if (zpds_.empty()) return;
  const Box found = chain_.program.region(chain_.program.zpd_level, tile.box);
  thinning_.for_each_kept(tile.box, [&](Index block, const Shape& position) {
    const bool is_usable = (tile.flags[tile.box.offset_of(position)] & flag::unusable) == 0;
    zpds_[block] = is_usable ? tile.zpd[found.offset_of(position)] : -1;
  });
}

Json PixelMaps::add_to(Page& page) const {
  std::vector<Json> names;
  names.reserve(flag_names.size());
  for (const auto& [bit, name] : flag_names)
    names.push_back(Json::object({{"bit", bit}, {"name", name}}));
  return Json::object({{"steps", Json::array_of(thinning_.step())},
                       {"flag_names", Json::array(names)},
                       {"flags", page.add(flags_)},
                       {"zpds", zpds_.empty() ? Json() : page.add(zpds_)}});
}

}  // namespace centerburst::report
