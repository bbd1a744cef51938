#include "tools/results/result_tiles.hpp"

#include "centerburst/flags.hpp"

namespace centerburst {

ResultTile ResultTile::of(const Chain& chain, const Tile& tile) {
  return {tile.box, tile.spectra, tile.flags, chain.output.zpd_level ? tile.zpd : nullptr,
          chain.program.region(chain.program.zpd_level, tile.box)};
}

std::int32_t ResultTile::zpd_at(const Shape& position) const {
  const bool is_usable = (flags[box.offset_of(position)] & flag::unusable) == 0;
  return is_usable ? zpd[zpd_box.offset_of(position)] : -1;
}

}  // namespace centerburst
