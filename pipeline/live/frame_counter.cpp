#include "pipeline/live/frame_counter.hpp"

#include <algorithm>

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

FrameCounter::FrameCounter(const LiveOptions& options) : period_(options.counter_period) {
  require_countable("counter_period", period_);
  restart(options.first_frame);
}

void FrameCounter::restart(std::optional<Index> next) {
  if (next) require_countable("the first frame's number", *next);
  expected_ = next.value_or(expected_);
  is_free_ = !next;
  is_paused_ = false;
}

FrameCounter::Step FrameCounter::count(FrameStamp& stamp) {
  const Index number = stamp.number.value_or(period_ > 0 ? expected_ % period_ : expected_);
  require_countable("a frame's number", number);
  Index lost = is_free_ ? 0 : number - expected_;
  if (period_ > 0) {
    // A frame that is repeated or overtaken is only a little behind. Any other step is a gap.
    const Index most_behind = std::min<Index>(16, period_ / 4);
    lost = (lost % period_ + period_ + most_behind) % period_ - most_behind;
  }
  if (lost < 0 && !is_paused_) {
    fail(ErrorKind::input,
         "a frame has the number {}, where {} or a later one was due. {}If the camera's counter "
         "was reset, call abandon_cube first.",
         number, expected_, period_ > 0 ? "" : "If the numbers wrap round, set counter_period. ");
  }
  stamp.number = number;
  expected_ = number + 1;
  is_free_ = is_paused_ = false;
  return {std::max<Index>(lost, 0), lost < 0};
}

}  // namespace centerburst
