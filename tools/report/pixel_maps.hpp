#pragma once

#include <cstdint>
#include <vector>

#include "kernels/backend.hpp"
#include "pipeline/chain.hpp"
#include "tools/report/page.hpp"
#include "tools/report/thinning.hpp"

namespace centerburst::report {

/// For each block of pixels, the flags of all of them and the ZPD of the first.
class PixelMaps {
 public:
  /// `chain` must outlive this.
  explicit PixelMaps(const Chain& chain);

  /// Threads may give different pixels at once.
  void observe(const Tile& tile);
  [[nodiscard]] Json add_to(Page& page) const;

 private:
  const Chain& chain_;
  Thinning thinning_;
  std::vector<std::uint16_t> flags_;
  /// Of the first sweep if they are averaged, and -1 for an unusable pixel.
  std::vector<std::int32_t> zpds_;
};

}  // namespace centerburst::report
