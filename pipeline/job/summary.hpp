#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "centerburst/flags.hpp"
#include "core/box.hpp"
#include "core/json.hpp"
#include "pipeline/backends.hpp"
#include "pipeline/validator.hpp"

namespace centerburst {

struct FlagName {
  std::uint32_t bit;
  const char* name;
};

inline constexpr std::array<FlagName, 4> flag_names{{{flag::not_finite, "not_finite"},
                                                     {flag::constant, "constant"},
                                                     {flag::saturated, "saturated"},
                                                     {flag::zpd_at_edge, "zpd_at_edge"}}};

struct FlagCounts {
  Index pixels = 0;
  /// In the order of flag_names.
  std::array<Index, flag_names.size()> by_flag{};

  void count(std::uint32_t flags);
  FlagCounts& operator+=(const FlagCounts& other);
};

/// Where the time went, in seconds. Workers overlap, so their steps are means over the workers.
struct Timings {
  double total = 0;
  double setup = 0;
  double unpack = 0;
  double read = 0;
  RunnerSeconds runner;
  double validate = 0;
  double write = 0;
  double sync = 0;

  [[nodiscard]] std::vector<std::pair<const char*, double>> steps() const;
  [[nodiscard]] Json to_json() const;
};

/// What one backend takes to compute the whole cube, without files or transfers.
struct ComputeTime {
  BackendKind backend;
  double seconds;
  /// Fewer than the cube has if the time is scaled up from a sample.
  Index measured_pixels;
  Index threads;
};

struct Summary {
  std::string input_path;
  std::string dataset;
  Shape input_shape;
  SampleType sample_type;
  Index opd_axis;

  std::string output_path;
  Shape output_shape;
  Signal output;
  /// Both are for the median ZPD of the sample, and empty if it has no usable pixel.
  std::optional<Index> typical_zpd;
  std::optional<double> resolution;

  BackendChoice backend;
  std::string backend_description;
  Index workers;
  Index tile_pixels;

  FlagCounts flagged;
  std::string validate_mode;
  double tolerance;
  ValidationTally validation;
  Timings timings;
  std::vector<ComputeTime> compute_times;
  std::vector<std::string> warnings;

  [[nodiscard]] Index pixels() const { return volume(output_shape) / output.length; }
  [[nodiscard]] Json validation_json() const;
  [[nodiscard]] Json to_json() const;
};

}  // namespace centerburst
