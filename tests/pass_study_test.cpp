#include "tools/bench/pass_study.hpp"

#include <gtest/gtest.h>

namespace centerburst {
namespace {

/// Each backend takes set-up + fixed + slope x passes.
std::optional<Index> overtaking(double gpu_setup, double gpu_slope, double cpu_slope) {
  PassStudy study{.pixels = 1, .repeats = 1};
  for (const Index passes : {1, 10, 100}) {
    const auto add = [&](BackendKind backend, double setup, double slope) {
      const double seconds = 1 + slope * static_cast<double>(passes);
      study.results.push_back({backend, passes, {seconds, seconds, seconds}, 1, 0, seconds, setup});
    };
    add(BackendKind::cuda, gpu_setup, gpu_slope);
    add(BackendKind::cpu, 0, cpu_slope);
  }
  return study.gpu_overtakes_at();
}

TEST(PassStudies, NameTheFirstCountAtWhichTheGpuIsAhead) {
  EXPECT_EQ(overtaking(0.5, 1, 2), 1);
  EXPECT_EQ(overtaking(42.5, 1, 2), 43);
  EXPECT_EQ(overtaking(999.5, 1, 2), 1000);
  EXPECT_EQ(overtaking(0.5, 2, 1), std::nullopt);
}

}  // namespace
}  // namespace centerburst
