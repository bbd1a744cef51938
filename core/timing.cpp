#include "core/timing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace centerburst {

Timing time_repeats(Index repeats, const std::function<void()>& work) {
  work();
  std::vector<double> seconds(repeats);
  for (double& elapsed : seconds) {
    const Stopwatch watch;
    work();
    elapsed = watch.seconds();
  }
  std::ranges::sort(seconds);
  return {seconds[repeats / 2], seconds.front(), seconds.back()};
}

std::string format_seconds(double seconds) {
  if (seconds >= 100) return fmt::format("{:.0f} s", seconds);
  if (seconds >= 0.9995) return fmt::format("{:.3g} s", seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3)
                              : fmt::format("{:.3g} us", seconds * 1e6);
}

}  // namespace centerburst
