#pragma once

#include <functional>
#include <string>

#include "core/index.hpp"
#include "core/stopwatch.hpp"

namespace centerburst {

struct Timing {
  double median;
  double fastest;
  double slowest;

  /// The range of the repeats, relative to the median.
  [[nodiscard]] double spread() const { return (slowest - fastest) / median; }
};

/// Runs `work` once to warm up, and then `repeats` times against the clock.
Timing time_repeats(Index repeats, const std::function<void()>& work);

/// With three digits, in the unit that suits it.
std::string format_seconds(double seconds);

}  // namespace centerburst
