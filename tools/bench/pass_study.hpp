#pragma once

// How each backend's time grows with run.fft_passes.

#include <optional>
#include <vector>

#include "core/json.hpp"
#include "core/timing.hpp"
#include "tools/bench/plot.hpp"
#include "tools/bench/resident_cube.hpp"

namespace centerburst {

struct PassResult {
  BackendKind backend;
  Index passes;
  /// For all the study's pixels, from host memory to host memory.
  Timing seconds;
  /// The reference gets through only a few, and its times are scaled up.
  Index measured_pixels;
  /// One after the other; in `seconds` they overlap.
  double transfer_seconds;
  double compute_seconds;
  /// What a process pays once: the GPU's context, tables, plans and pinned memory.
  double setup_seconds;
};

struct PassStudy {
  Index pixels;
  Index repeats;
  std::vector<PassResult> results = {};
  std::vector<std::pair<BackendKind, std::string>> descriptions = {};

  [[nodiscard]] const PassResult* find(BackendKind backend, Index passes) const;
  /// The fewest passes at which the GPU with its set-up takes less time than the CPU with its own,
  /// on straight lines through the measurements and on from the last two. Empty if it never does.
  [[nodiscard]] std::optional<Index> gpu_overtakes_at() const;

  [[nodiscard]] Json to_json() const;
  [[nodiscard]] Plot to_plot() const;
};

/// Times the backend that the config names, or all that are present if it says `auto`. `passes`
/// ascend.
PassStudy study_passes(const OpenedInput& input, const std::vector<Index>& passes, Index repeats);

}  // namespace centerburst
