#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/box.hpp"
#include "core/flag_names.hpp"
#include "core/json.hpp"
#include "pipeline/backends.hpp"
#include "pipeline/validator.hpp"

namespace centerburst {

struct FlagCounts {
  Index pixels = 0;
  /// In the order of flag_names.
  std::array<Index, flag_names.size()> by_flag{};

  void count(std::uint32_t flags);
  FlagCounts& operator+=(const FlagCounts& other);
  /// Such as "2 constant, 1 saturated".
  [[nodiscard]] std::string describe() const;
};

/// Where the time went, in seconds. Workers overlap, so their steps are means over the workers.
struct Timings {
  double total = 0;
  double setup = 0;
  /// Measuring it from the frames.
  double motion = 0;
  /// Making the tables.
  double sources = 0;
  double unpack = 0;
  double read = 0;
  RunnerSeconds runner;
  double validate = 0;
  double write = 0;
  double sync = 0;

  /// These two act on the steps that tasks have.
  Timings& operator+=(const Timings& other);
  Timings& operator/=(double workers);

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

/// How the scene moved, along and across the track or else along the rows' axis and the columns'.
struct MotionSummary {
  Index frames;
  /// In pixels a frame, for a scan.
  std::optional<double> speed;
  /// In pixels: how far apart the offsets lie, after the mean speed is taken off.
  std::array<double, 2> range;
};

struct Summary {
  /// A run that is `skipped` or only `checked` has no tallies.
  enum class Status { done, skipped, checked };

  Status status;
  std::string input_path;
  std::string dataset;
  Shape input_shape;
  SampleFormat sample_format;
  Index opd_axis;

  std::string output_path;
  Shape output_shape;
  Signal output;
  /// Both are for the median ZPD of the sample, and empty if it has no usable pixel.
  std::optional<Index> typical_zpd;
  std::optional<double> resolution;

  BackendChoice backend;
  std::string backend_description;
  Index ranks;
  /// Of all ranks.
  Index workers;
  Index tile_pixels;
  /// What one rank takes of `run.memory_mb`.
  Index memory_bytes;
  /// Whether the shapes wait for the motion to be measured.
  bool is_motion_pending;
  /// For a run that was to resume: what it found done, or why it could not use that.
  Index earlier_pixels;
  std::string fresh_start_reason;

  FlagCounts flagged;
  std::string validate_mode;
  double tolerance;
  ValidationTally validation;
  Timings timings;
  std::vector<ComputeTime> compute_times;
  std::vector<std::string> warnings;

  [[nodiscard]] Index pixels() const { return volume(output_shape) / output.length; }
  /// Empty unless the scene was followed along an uneven path.
  [[nodiscard]] std::optional<MotionSummary> motion() const;
  [[nodiscard]] Json validation_json() const;
  [[nodiscard]] Json to_json() const;
};

std::string_view to_string(Summary::Status status);

}  // namespace centerburst
