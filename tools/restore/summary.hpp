#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/auto_rule.hpp"
#include "pipeline/tally.hpp"

namespace centerburst {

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
  /// In radians: how far apart the rotations lie, if there are any.
  std::optional<double> rotation_range;
  Index bridged_frames;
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

  /// On the input's sweeps, if it had a survey, and whether that looked for slips.
  std::vector<SweepVerdict> verdicts;
  bool has_slips;

  FlagCounts flagged;
  Validation validation;
  Timings timings;
  std::vector<ComputeTime> compute_times;
  /// With all warnings.
  CheckList checks;

  [[nodiscard]] Index pixels() const { return volume(output.pixels); }
  /// Empty unless the scene was followed along an uneven path.
  [[nodiscard]] std::optional<MotionSummary> motion() const;

  [[nodiscard]] std::vector<Index> rejected_sweeps() const;

  [[nodiscard]] Json to_json() const;
};

std::string_view to_string(Summary::Status status);

}  // namespace centerburst
