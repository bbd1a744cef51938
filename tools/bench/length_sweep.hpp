#pragma once

// How the time of one transform grows with its length.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/json.hpp"
#include "core/timing.hpp"
#include "tools/bench/plot.hpp"

namespace centerburst {

/// A transform of one signal that is ready to run again and again.
struct PreparedTransform {
  std::function<void()> run;
  /// Bins 0 to length / 2, real and imaginary parts in turn, once `run` has been called.
  const float* bins;
};

struct Contender {
  std::string name;
  /// Gives an empty `run` for a length that it cannot do.
  std::function<PreparedTransform(std::span<const float> signal)> prepare;
};

/// The `cpu` backend and, if there is a GPU, cuFFT: the `fft` stage from host memory to host
/// memory.
std::vector<Contender> backend_contenders();

struct LengthResult {
  std::string contender;
  std::string signal;
  Index length;
  Timing seconds;
  double setup_seconds;
  /// Relative to the float64 reference.
  double error;
};

struct LengthSweep {
  std::vector<LengthResult> results;

  [[nodiscard]] Json to_json() const;
  [[nodiscard]] Plot to_plot() const;
  [[nodiscard]] std::string to_table() const;
};

/// Every second power of two from 2^8 to 2^22, and 4,000,000.
std::vector<Index> default_sweep_lengths();

/// Transforms a sine, a linear chirp and a nonlinear chirp of each length, and checks every result.
LengthSweep sweep_lengths(const std::vector<Contender>& contenders,
                          const std::vector<Index>& lengths, Index repeats);

}  // namespace centerburst
