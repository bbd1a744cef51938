#pragma once

#include "kernels/burst_rule.hpp"
#include "stages/reference_pixel.hpp"

namespace centerburst {

/// The largest excursion within a range of a pixel's samples, and how it fares under the BurstRule.
struct ReferenceBurst {
  ReferenceBurst(const ReferencePixel& pixel, IndexRange range, const BurstRule& rule);

  /// Its first index.
  Index at;
  double height;
  /// The sum of all squares over the peak's: about the samples that a burst fills.
  double width;
  bool stands_out;
  /// Whether float32 could see it otherwise.
  bool is_close_call;
};

}  // namespace centerburst
