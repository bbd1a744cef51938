#pragma once

#include "pipeline/live/frame_collector.hpp"
#include "pipeline/live/line_collector.hpp"

namespace centerburst {

/// For a push-broom scan. A slot takes the readings of one line.
class ScanCollector final : public FrameCollector {
 public:
  /// `queue` must outlive this.
  ScanCollector(const FrameFormat& format, LineCollector lines, Overflow overflow,
                LiveQueue& queue);

  bool add(const std::byte* buffer, const FrameStamp& stamp, Index lost) override;
  void abandon_sweep() override { abandon_cube(); }
  void abandon_cube() override;
  bool finish() override;

 private:
  struct Arrival {
    /// A lost frame has that of the one which stands in for it.
    FrameStamp stamp;
    /// Since the flight began: before this frame, and with it.
    Index lost_before;
    Index lost_after;
  };

  bool add_to_lines(const std::byte* frame, const FrameStamp& stamp, bool is_lost);
  bool submit_line(Overflow if_full);
  void submit_last_lines(Overflow if_full);
  [[nodiscard]] const Arrival& arrival(Index frame) const;

  FrameFormat format_;
  LineCollector lines_;
  Overflow overflow_;
  LiveQueue& queue_;
  /// Empty for a plain format.
  std::vector<std::byte> unpacked_;
  /// A ring, of the frames that the lines still need.
  std::vector<Arrival> arrivals_;
  Index lost_ = 0;
};

}  // namespace centerburst
