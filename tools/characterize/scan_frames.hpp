#pragma once

#include <functional>

#include "datasets/opened_input.hpp"
#include "tools/characterize/surface_fit.hpp"

namespace centerburst::characterize {

/// A scan's whole frames, after `dark` and `flat_field`. Nothing is assembled, so
/// there may be any number, and a bad reading spoils no other. Sweeps count as further frames.
class ScanFrames {
 public:
  struct Frame {
    Field values;
    /// Finite, and not saturated.
    Eigen::ArrayXX<bool> is_sound;
  };

  /// Both must outlive this.
  ScanFrames(const Config& config, const OpenedFiles& files);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index columns() const { return geometry_.samples; }
  /// The lengths of the input's axes beside the frames, the sweeps and the columns. Frames can be
  /// read if there is at most one.
  [[nodiscard]] const Shape& row_axes() const { return row_axes_; }
  [[nodiscard]] bool rows_come_last() const { return row_axis_ > geometry_.opd_axis; }
  [[nodiscard]] bool are_complex() const { return storage_.format.is_complex; }
  /// What reading takes of memory, beside a few frames.
  [[nodiscard]] Index reading_bytes() const;

  /// Visits the frames from `first` to before `end`.
  void for_each(Index first, Index end, const std::function<void(const Frame&)>& visit) const;

 private:
  /// One frame out of the values of a box.
  [[nodiscard]] Field take(const std::vector<double>& values, const Box& box, Index frame) const;
  /// The source of a stage's option, if the config has it.
  [[nodiscard]] Field map_of(std::string_view stage, std::string_view key,
                             const Field& otherwise) const;
  /// Up to `most` frames from `first` on, within one sweep.
  [[nodiscard]] Box box_of(Index first, Index most) const;

  const Config& config_;
  const OpenedFiles& files_;
  std::shared_ptr<const Source> source_;
  Storage storage_;
  Geometry geometry_;
  /// Axes of the input.
  Index frame_axis_;
  std::optional<Index> row_axis_;
  Shape row_axes_;
  Index count_ = 1;
  Index frames_at_once_;
};

}  // namespace centerburst::characterize
