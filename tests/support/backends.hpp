#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/chain_set.hpp"

namespace centerburst::test {

/// The OPD step of every test that does not give its own, in cm.
inline constexpr double step_cm = 1.25e-4;
/// What the fast backends are held to, as validation measures it.
inline constexpr double accuracy = 2e-5;

/// Interferograms, a row each, and the type in which a backend gets them.
struct Cube {
  std::vector<std::vector<double>> rows;
  SampleType type = SampleType::float32;

  /// The rows as the type holds them.
  [[nodiscard]] Cube rounded() const;
};

struct Restored {
  Signal axis;
  /// A row for each pixel. Real results have an imaginary part of 0.
  std::vector<std::vector<std::complex<double>>> spectra;
  std::vector<std::int32_t> zpd;
  std::vector<std::uint32_t> flags;
  /// Against the reference, by the rule of validation.
  double largest_error = 0;
  std::string backend_description = {};
};

struct BackendCase {
  std::string name;
  /// The keys of `run` that select it.
  std::string run;
};

std::ostream& operator<<(std::ostream& out, const BackendCase& backend);

/// Runs a test once for each backend and code path. One that this machine lacks is skipped, but a
/// missing GPU is a failure if CENTERBURST_REQUIRE_GPU is set.
class OnEveryBackend : public testing::TestWithParam<BackendCase> {
 protected:
  void SetUp() override;

  /// `stages` is a YAML list without its brackets.
  static Config make_config(const std::string& stages, const std::string& instrument = "");

  struct Variation {
    std::string instrument = {};
    Index interleave = 1;
    Index passes = 1;
    bool force_cufft = false;
    std::optional<Index> gpu_shared_kb = {};
    /// Changes the ops that the backend gets, and not the reference's stages.
    std::function<void(Op&)> tamper = {};
  };
  static Restored restore(const std::string& stages, const Cube& cube, const Variation& variation);
  static Restored restore(const std::string& stages, const Cube& cube) {
    return restore(stages, cube, {});
  }

  static bool is_reference() { return GetParam().name == "reference"; }
};

std::vector<BackendCase> backend_cases();

#define ON_EVERY_BACKEND(Suite)                                           \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(backend_cases()), \
                           testing::PrintToStringParamName())

}  // namespace centerburst::test
