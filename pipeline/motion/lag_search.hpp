#pragma once

#include <memory>

#include "pipeline/motion/image.hpp"
#include "pipeline/motion/pose.hpp"

namespace centerburst {

/// Scores each shift by whole pixels between a key and another image of its size. Pixels that are
/// not finite are left out. Serves one thread.
class LagSearch {
 public:
  /// Scores are known up to twice reach() and this much.
  static constexpr Index peak_reach = 2;

  LagSearch(BackendKind backend, Plane size, bool moves_rows);

  void set_key(const Image& key);
  void compare(const Image& image);

  /// A quarter of the images.
  [[nodiscard]] Plane reach() const { return reach_; }
  [[nodiscard]] Plane overlap(Plane lag) const;
  /// The correlation coefficient of the two where they overlap.
  [[nodiscard]] double score(Plane lag) const;
  /// Of the lags within reach of one.
  [[nodiscard]] Image scores_around(Plane lag) const;
  /// Within reach of 0. Of shifts that fit alike, as in a repeating pattern, the shortest wins.
  [[nodiscard]] Point best_shift() const;

 private:
  Plane size_;
  Plane reach_;
  Plane most_lag_;
  std::unique_ptr<Correlator> correlator_;
  Image products_;
  AreaSums key_power_;
  AreaSums image_power_;
};

}  // namespace centerburst
