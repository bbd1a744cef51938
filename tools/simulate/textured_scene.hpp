#pragma once

#include <optional>
#include <vector>

#include "tools/simulate/scene.hpp"
#include "tools/simulate/texture.hpp"

namespace centerburst {

/// A continuum behind two gases, on a ground that may move. There is no vignetting, which would
/// stay with the detector and so be no part of a ground point's spectrum.
class TexturedScene final : public Scene {
 public:
  /// A point sends out brightness * (continuum + gas * gases).
  static constexpr Light continuum{{{0, 1}}};
  static constexpr Light gases{{{1, 0.75F}, {2, 0.75F}}};

  /// The reference must outlive this.
  explicit TexturedScene(const Simulation& simulation);

  /// The recorded interferograms: (y, x), or (frame, y) in a push-broom scan.
  [[nodiscard]] const Shape& traces() const { return traces_; }
  /// The restored ones: (y, x), or (line, y).
  [[nodiscard]] const Shape& points() const { return points_; }

  /// Of a place among points().
  [[nodiscard]] Light light(View view, const Place& place) const override;
  /// What a box of traces() sees in `length` samples from `first` on: [trace][sample].
  [[nodiscard]] std::vector<GroundPoint> seen(const Box& box, Index sweep, Index first,
                                              Index length) const;

 private:
  [[nodiscard]] GroundPoint point_at(const Place& place) const;
  [[nodiscard]] std::vector<GroundPoint> seen_scanning(const Box& box, Index first,
                                                       Index length) const;
  [[nodiscard]] std::vector<GroundPoint> seen_staring(const Box& box, Index first_frame,
                                                      Index length) const;

  const Simulation& simulation_;
  Shape traces_;
  Shape points_;
  std::optional<ScanExtent> scan_;
};

}  // namespace centerburst
