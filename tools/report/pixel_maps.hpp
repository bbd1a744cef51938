#pragma once

#include <cstdint>
#include <vector>

#include "tools/report/page.hpp"
#include "tools/report/thinning.hpp"
#include "tools/results/result_facts.hpp"
#include "tools/results/result_tiles.hpp"

namespace centerburst::report {

/// For each block of pixels, the flags of all of them and the ZPD of the first.
class PixelMaps {
 public:
  explicit PixelMaps(const ResultFacts& facts);

  /// Threads may give different pixels at once.
  void observe(const ResultTile& tile);
  [[nodiscard]] Json add_to(Page& page) const;

 private:
  Thinning thinning_;
  std::vector<std::uint16_t> flags_;
  /// Of the first sweep if they are averaged, and -1 for an unusable pixel.
  std::vector<std::int32_t> zpds_;
};

}  // namespace centerburst::report
