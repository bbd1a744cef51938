#pragma once

#include <optional>
#include <vector>

#include "pipeline/motion/image.hpp"

namespace centerburst {

struct Occurrence {
  /// Where the template's first pixel lies in the image.
  Plane corner;
  /// The correlation coefficient of the template and the image there.
  double score;
};

/// 0.6, or for a small template a score that white noise reaches nowhere in such an image.
double default_match_threshold(Plane image, Plane pattern);

/// The best first. Pixels that are not finite count as the mean of their neighbours. The pattern
/// must fit into the image, and must not be flat.
std::vector<Occurrence> find_occurrences(Image image, Image pattern, double threshold,
                                         BackendKind backend);

}  // namespace centerburst
