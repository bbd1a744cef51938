#pragma once

#include "pipeline/chain_set.hpp"
#include "pipeline/motion/image.hpp"

namespace centerburst {

/// The middle of the input's frames, after the detector's stages. A staring camera's frames count
/// on through its sweeps.
class Frames {
 public:
  static constexpr Index least_columns = 20;
  /// With fewer rows, the scene is taken to move along them only.
  static constexpr Index least_rows = 8;

  /// Both must outlive this.
  Frames(const ChainSet& chains, const Source& input);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Plane size() const { return size_; }
  /// Of the frames from which the middle is taken.
  [[nodiscard]] Plane whole_size() const;
  /// Whether neighbouring frames lie closer in the input than neighbouring pixels.
  [[nodiscard]] bool are_interleaved() const;

  /// Reads `at_once` frames at a time.
  void for_each(Index first, Index end, Index at_once,
                const std::function<void(Index, Image&)>& visit) const;

 private:
  using Readings = Eigen::ArrayXXd;
  /// The maps as the last frame needed them.
  using Maps = std::vector<Readings>;

  /// One frame out of the values of a box.
  [[nodiscard]] Readings take_frame(const std::vector<double>& values, const Box& box,
                                    Index frame) const;
  void correct(Readings& x, const Box& frame, Maps& maps) const;

  const ChainSet& chains_;
  const Source& input_;
  /// Axes of the input.
  Index time_axis_;
  std::optional<Index> sweep_axis_;
  std::optional<Index> row_axis_;
  Index column_axis_;
  /// All frames of the first sweep.
  Box patch_;
  Plane size_;
  Index count_;
};

}  // namespace centerburst
