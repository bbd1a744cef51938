#include "pipeline/live/frame_counter.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace centerburst {
namespace {

/// So many frames may be repeated after a pause, or lost after a reset.
constexpr Index stray_frames = 16;

/// So that no sum or difference of them overflows.
void require_countable(std::string_view name, Index number) {
  constexpr Index most = Index{1} << 60;
  if (number < 0 || number > most)
    fail(ErrorKind::input, "{} is {}, and must be 0 to {}.", name, number, most);
}

/// The options have not been checked yet.
Index frames_of_cube(const LiveOptions& options) {
  constexpr Index most = Index{1} << 30;
  return std::clamp<Index>(options.frames, 0, most) * std::clamp<Index>(options.sweeps, 0, most);
}

}  // namespace

FrameCounter::FrameCounter(const LiveOptions& options)
    : period_(options.counter_period),
      first_frame_(options.first_frame),
      most_behind_(std::max(stray_frames, frames_of_cube(options))) {
  require_countable("counter_period", period_);
  if (period_ > 0) most_behind_ = std::min(most_behind_, period_ / 4);
  restart(first_frame_);
}

void FrameCounter::restart(std::optional<Index> next) {
  if (next) require_countable("the first frame's number", *next);
  expected_ = following_ = next.value_or(expected_);
  due_ = next ? Due::first : Due::any;
  is_paused_ = false;
}

Index FrameCounter::distance_to(Index number) const {
  if (period_ == 0) return number - expected_;
  return ((number - expected_) % period_ + period_ + most_behind_) % period_ - most_behind_;
}

bool FrameCounter::shows_reset(Index number) const {
  const Index distance = distance_to(number);
  // A counter that wraps round seems to leap ahead to its first numbers.
  return distance < -stray_frames ||
         (period_ > 0 && distance > stray_frames && number <= stray_frames);
}

FrameCounter::Step FrameCounter::count(FrameStamp& stamp) {
  const Index number = stamp.number.value_or(period_ > 0 ? following_ % period_ : following_);
  require_countable("a frame's number", number);
  const bool is_reset = is_paused_ && due_ != Due::first && shows_reset(number);
  if (is_reset) restart(first_frame_ <= number ? first_frame_ : std::nullopt);
  const Index lost = due_ == Due::any ? 0 : distance_to(number);
  const bool is_early = due_ == Due::first && lost < 0 && lost >= -most_behind_;
  if (lost < 0 && !is_early) {
    fail(ErrorKind::input,
         "a frame has the number {}, where {} or a later one was due. {}If the camera's counter "
         "was reset, call abandon_cube first.",
         number, expected_, period_ > 0 ? "" : "If the numbers wrap round, set counter_period. ");
  }
  following_ = number + 1;
  if (is_early) return {.is_early = true};
  stamp.number = number;
  expected_ = following_;
  due_ = Due::next;
  is_paused_ = false;
  return {lost, is_reset};
}

}  // namespace centerburst
