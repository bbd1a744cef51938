#pragma once

// How the reference takes a pixel's samples from between the readings.

#include <map>

#include <unordered_map>

#include "stages/reference_pixel.hpp"

namespace centerburst {

/// The weights of readings in a row, from `first` on. There are none off the detector.
struct ReadingWeights {
  Index first = 0;
  Eigen::Array<double, Eigen::Dynamic, 1, 0, 2 * tap_margin + 2> weights = {};
};

/// Interpolation along one axis. It remembers its splines, and so serves one thread.
class ReferenceAxis {
 public:
  static ReferenceAxis of_detector(InterpolationKind kind, Index length);
  /// `step(i)` is how far the ground moves from frame i to the next.
  static ReferenceAxis of_frames(InterpolationKind kind, Index length,
                                 std::function<double(Index)> step);

  /// Without a share, `index` alone.
  ReadingWeights between(Index index, double share);
  /// Each pixel of a detector reaches half a pixel to either side.
  ReadingWeights on_detector(double position);

 private:
  /// The second derivative at a reading, as weights of those from `first` on.
  struct Curvature {
    Index first;
    Eigen::VectorXd weights;
  };

  ReferenceAxis(InterpolationKind kind, Index length, std::function<double(Index)> step)
      : kind_(kind), length_(length), step_(std::move(step)) {}

  static Curvature curvature(Index own, const std::function<double(Index)>& step);
  static ReadingWeights spline(Index index, double share, double step, const Curvature& start,
                               const Curvature& end);
  const Curvature& known_curvature(Index own);

  InterpolationKind kind_;
  Index length_;
  std::function<double(Index)> step_;
  std::map<Index, Curvature> curvatures_;
};

/// Adds up weighted readings, which it asks for in runs of neighbouring samples.
class ReadingSum {
 public:
  ReadingSum(const Upstream& upstream, const Shape& position, FrameView::Roles axes, Index samples,
             Index parts);

  /// For those of one pixel, with the checks that look on.
  static Index bytes(Index samples, InterpolationKind kind);

  /// Samples come in ascending order. The reading's pixel lies at `along` and `across`.
  void add(Index sample, Index along, Index across, double weight);
  void lose() { pixel_.flags |= flag::not_finite; }
  [[nodiscard]] bool is_lost() const { return !pixel_.is_usable(); }
  /// With the flags of all its readings, and these.
  ReferencePixel finish(std::uint32_t flags);

 private:
  struct Run {
    Index first;
    std::vector<double> weights;
  };

  /// Both positions of a pixel in one number.
  using Place = std::uint64_t;

  void take(Place place, Run& run);
  void take_all();

  const Upstream& upstream_;
  FrameView::Roles axes_;
  ReferencePixel pixel_;
  std::unordered_map<Place, Run> runs_;
  Index first_waiting_ = 0;
};

}  // namespace centerburst
