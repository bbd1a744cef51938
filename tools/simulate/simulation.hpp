#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/box.hpp"

namespace centerburst {

enum class SceneKind { gases, line, difference, thermal };

/// What the instrument is pointed at. A drifting one sees its blackbodies again after the scene.
enum class View { scene, background, reference, hot, cold, hot_after, cold_after };

/// That of its dataset.
std::string_view name_of(View view);

/// Everything that spoils the samples once the light has left the interferometer. 0 is none.
struct DetectorDefects {
  /// The depth of a slow change in brightness.
  double drift = 0;
  /// Gains lie within 1 +- this.
  double gain_spread = 0;
  /// The share by which a reading as high as the pedestal must be raised.
  double nonlinearity = 0;
  /// The largest offset, in counts.
  double dark = 0;
  /// The share of the interferograms that have a spike.
  double spikes = 0;
  std::optional<Index> clip = {};
  /// Shares of the pixels.
  double dead_pixels = 0;
  double unresponsive_pixels = 0;
  double blinking_pixels = 0;
  double noisy_pixels = 0;

  /// Whether there are faulty pixels that only a mask tells a run of.
  [[nodiscard]] bool has_hidden_faults() const {
    return unresponsive_pixels + blinking_pixels + noisy_pixels > 0;
  }
};

/// The values of /truth/bad_sweeps.
enum class SweepFault { none, dead, dim, nan, disturbed };

struct BadSweep {
  Index sweep;
  SweepFault fault;
};

/// Frequencies are in cycles a sample throughout the simulator.
struct Simulation {
  /// In a push-broom scan, the ground lines and the detector's rows.
  Shape pixels;
  Index samples;
  /// Near the middle of the array; it lies up to two samples earlier or later elsewhere.
  Index zpd;
  /// Standard deviation, in counts.
  double noise = 2;
  std::uint64_t seed = 1;

  SceneKind scene = SceneKind::gases;
  /// Of an absorption line in a thermal scene.
  double line_depth = 0;
  /// Of the two blackbodies.
  double emissivity = 1;
  /// The share by which the instrument's emission grows, and its gain falls, between the views
  /// before the scene and those after it.
  double instrument_drift = 0;
  /// The pixels of a view without the gases, which tile the scene's. Empty for no such view.
  Shape background = {};

  /// The rms share by which the ground's brightness varies. Motion implies a texture.
  std::optional<double> texture = {};
  /// The nominal columns a frame of a push-broom scan, whose columns are the samples.
  std::optional<double> scan = {};
  /// The share by which the scan is faster than that.
  double speed_error = 0;
  /// The rms error of the pointing, in pixels along each axis.
  double shake = 0;

  std::optional<Index> sweeps = {};
  /// Those of the other views, if they have a number of their own.
  std::optional<Index> view_sweeps = {};
  /// The most samples by which a sweep slips, and whether it does so by whole ones.
  double slips = 0;
  bool whole_slips = false;
  /// Among the scene's.
  std::vector<BadSweep> bad_sweeps = {};
  Index folding_order = 0;
  /// In pixels. Without one, all light passes along the optical axis.
  std::optional<double> focal_length = {};
  /// The row and column on the optical axis. Empty for the middle.
  std::vector<double> optical_axis = {};
  /// How far the samples stray from even steps, slowly and at random, in samples.
  double wobble = 0;
  double jitter = 0;

  DetectorDefects detector = {};
  bool float_samples = false;
  bool complex_samples = false;

  static constexpr double laser_wavenumber = 15798;
  static constexpr int sample_spacing = 4;
  static constexpr double opd_step_cm = sample_spacing / (2 * laser_wavenumber);
  /// The middle of the band that complex samples hold.
  static constexpr double complex_centre = 0.75;

  [[nodiscard]] Index long_wing() const;
  [[nodiscard]] bool has_uneven_steps() const { return wobble > 0 || jitter > 0; }
  [[nodiscard]] bool is_textured() const { return texture || scan || shake > 0; }
  [[nodiscard]] double texture_rms() const { return texture.value_or(0.15); }
  [[nodiscard]] bool has_scan_errors() const { return speed_error != 0 || shake > 0; }
  /// A scene lies between 0 and 0.5; this much is added to give the light's true frequency.
  [[nodiscard]] double band_start() const;
  /// The OPD at which a sample is taken, in steps from the ZPD.
  [[nodiscard]] double position(Index sample) const;
  /// Of the angle at which a pixel looks through the interferometer.
  [[nodiscard]] double cosine(Index pixel) const;

  /// Beside the scene.
  [[nodiscard]] std::vector<View> other_views() const;
  /// Nothing if the view has no axis for them.
  [[nodiscard]] std::optional<Index> sweeps_of(View view) const;
  /// The samples by which a sweep's burst comes later.
  [[nodiscard]] double slip(View view, Index sweep) const;
  [[nodiscard]] SweepFault fault_of(View view, Index sweep) const;

  /// Defects draw from streams of their own, so that adding one changes no other.
  enum class Draw {
    jitter,
    gain,
    dark,
    dead,
    has_spike,
    spike_place,
    spike_sign,
    texture,
    row_shake,
    column_shake,
    slip,
    blink
  };
  [[nodiscard]] std::uint64_t seed_of(Draw stream) const;
  /// Uniform in [0, 1).
  [[nodiscard]] double draw(Draw stream, Index number) const;
};

struct Workload {
  std::string_view name;
  Simulation simulation;
};

/// The three cubes that stand for the field in benchmarks.
const std::array<Workload, 3>& workloads();

}  // namespace centerburst
