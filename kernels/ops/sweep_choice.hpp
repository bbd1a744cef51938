#pragma once

#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Which of a pixel's sweeps go into a mean.
struct SweepChoice {
  /// Those that have no spectrum, of their own or through a source.
  static constexpr std::uint32_t without_value = flag::unusable | flag::undefined;

  /// Whether to leave those out, and the ones that the verdicts reject. If that would leave none,
  /// all stay.
  bool rejects = false;
  SweepView verdicts = {};
  /// It spans the sweep axis alone.
  GatherView sweeps = {};
};

/// That choice for one pixel, among the sweeps `start`, `start` + `step` and so on.
class ChosenSweeps {
 public:
  CENTERBURST_TEAM_CODE ChosenSweeps(const SweepChoice& choice, const RowBuffers& rows, Index pixel,
                                     int start = 0, int step = 1)
      : verdicts_(choice.verdicts), flags_(rows.input_flags), start_(start), step_(step) {
    const GatherView::Members members = choice.sweeps.members(pixel);
    first_ = members.first;
    stride_ = members.stride();
    end_ = members.count;
    count_ = step == 1 ? end_ : (end_ - start + step - 1) / step;
    if (!choice.rejects) return;
    int sound = 0;
    for (int sweep = start; sweep < end_; sweep += step) sound += is_sound(sweep) ? 1 : 0;
    leaves_out_ = sound > 0 && sound < count_;
    if (leaves_out_) count_ = sound;
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE int count() const { return count_; }
  [[nodiscard]] CENTERBURST_TEAM_CODE bool leaves_out() const { return leaves_out_; }
  /// Among the op's input.
  [[nodiscard]] CENTERBURST_TEAM_CODE Index pixel_of(int sweep) const {
    return first_ + sweep * stride_;
  }

  /// Calls `visit` with the number of each, or of those that equal `group` modulo `groups`.
  template <class Visit>
  CENTERBURST_TEAM_CODE void for_each(const Visit& visit, int group = 0, int groups = 1) const {
    CENTERBURST_KEEP_LOOP
    for (int sweep = start_ + group * step_; sweep < end_; sweep += groups * step_) {
      if (!leaves_out_ || is_sound(sweep)) visit(sweep);
    }
  }

  /// Those of the mean.
  [[nodiscard]] CENTERBURST_TEAM_CODE std::uint32_t flags() const {
    std::uint32_t all = leaves_out_ ? flag::sweep_rejected : 0;
    for_each([&](int sweep) { all |= flags_[pixel_of(sweep)]; });
    return all;
  }

 private:
  [[nodiscard]] CENTERBURST_TEAM_CODE bool is_sound(int sweep) const {
    const SweepVerdict* verdict = verdicts_.find(sweep);
    return (flags_[pixel_of(sweep)] & SweepChoice::without_value) == 0 &&
           (verdict == nullptr || !verdict->is_rejected);
  }

  const SweepView& verdicts_;
  const std::uint32_t* flags_;
  int start_;
  int step_;
  int end_;
  int count_;
  bool leaves_out_ = false;
  Index first_;
  Index stride_;
};

}  // namespace centerburst::op
