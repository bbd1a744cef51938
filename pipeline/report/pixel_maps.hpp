#pragma once

#include <cstdint>
#include <vector>

#include "core/backend.hpp"
#include "pipeline/cube_plan.hpp"
#include "pipeline/report/page.hpp"
#include "pipeline/report/thinning.hpp"

namespace centerburst::report {

/// For each block of pixels, the flags of all of them and the ZPD of the first.
class PixelMaps {
 public:
  /// `plan` must outlive this.
  explicit PixelMaps(const CubePlan& plan);

  /// Threads may give different pixels at once.
  void observe(const Batch& batch);
  [[nodiscard]] Json add_to(Page& page) const;

 private:
  const CubePlan& plan_;
  Thinning thinning_;
  std::vector<std::uint8_t> flags_;
  /// Of the first sweep if they are averaged, and -1 for an unusable pixel.
  std::vector<std::int32_t> zpds_;
};

}  // namespace centerburst::report
