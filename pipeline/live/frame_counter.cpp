#include "pipeline/live/frame_counter.hpp"

#include "core/error.hpp"

namespace centerburst {
namespace {

/// So that no sum or difference of them overflows.
void require_countable(std::string_view name, Index number) {
  constexpr Index most = Index{1} << 60;
  if (number < 0 || number > most)
    fail(ErrorKind::input, "{} is {}, and must be 0 to {}.", name, number, most);
}

}  // namespace

FrameCounter::FrameCounter(const LiveOptions& options)
    : period_(options.counter_period),
      expected_(options.first_frame.value_or(0)),
      is_free_(!options.first_frame) {
  require_countable("counter_period", period_);
  require_countable("first_frame", expected_);
}

Index FrameCounter::count(FrameStamp& stamp) {
  const Index number = stamp.number.value_or(expected_);
  require_countable("a frame's number", number);
  Index lost = is_free_ ? 0 : number - expected_;
  if (period_ > 0) {
    // The nearer way round.
    lost = (lost % period_ + period_ + period_ / 2) % period_ - period_ / 2;
  }
  if (lost < 0) {
    fail(
        ErrorKind::input,
        "a frame has the number {}, where {} or a later one was due. If the camera's counter wraps "
        "round, set counter_period. If it was reset, call abandon_cube first.",
        number, expected_);
  }
  stamp.number = number;
  expected_ = number + 1;
  is_free_ = false;
  return lost;
}

}  // namespace centerburst
