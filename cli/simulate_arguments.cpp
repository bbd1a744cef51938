#include "cli/simulate_arguments.hpp"

#include "core/limits.hpp"

#include <array>
#include <charconv>

#include "core/error.hpp"
#include "core/names.hpp"

namespace centerburst::cli {
namespace {

struct NamedScene {
  std::string_view name;
  SceneKind kind;
};

constexpr std::array<NamedScene, 4> named_scenes{{{"gases", SceneKind::gases},
                                                  {"line", SceneKind::line},
                                                  {"difference", SceneKind::difference},
                                                  {"thermal", SceneKind::thermal}}};

template <class Choices>
auto find_choice(const Choices& choices, std::string_view what, const std::string& name) {
  std::vector<std::string_view> names;
  for (const auto& choice : choices) {
    if (choice.name == canonical_name(name)) return choice;
    names.push_back(choice.name);
  }
  fail(ErrorKind::config, "unknown {} '{}'. {}", what, name, suggest_name(name, names));
}

struct NamedFault {
  std::string_view name;
  SweepFault fault;
};

constexpr std::array<NamedFault, 4> named_faults{{{"dead", SweepFault::dead},
                                                  {"dim", SweepFault::dim},
                                                  {"nan", SweepFault::nan},
                                                  {"disturbed", SweepFault::disturbed}}};

BadSweep bad_sweep_from(const std::string& text) {
  Index sweep = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), sweep);
  if (error != std::errc() || *end != ':') {
    fail(ErrorKind::config,
         "--bad-sweep takes a sweep's number and a fault, such as 3:dim, and not '{}'.", text);
  }
  return {sweep, find_choice(named_faults, "fault of a sweep", end + 1).fault};
}

/// One axis too many is enough for the simulator to refuse.
Shape shape_of(const std::vector<Index>& lengths) {
  return {lengths.begin(), lengths.begin() + std::min(std::ssize(lengths), limits::rank + 1)};
}

}  // namespace

void SimulateArguments::add_to(CLI::App& app) {
  add_cube_options(app);
  app.option_defaults()->group("Scene");
  add_scene_options(app);
  app.option_defaults()->group("Motion");
  add_motion_options(app);
  app.option_defaults()->group("Interferometer");
  add_scan_options(app);
  app.option_defaults()->group("Detector");
  add_detector_options(app);
}

void SimulateArguments::add_cube_options(CLI::App& app) {
  app.add_option("--output", output_, "The cube; its config goes beside it")
      ->type_name("FILE")
      ->capture_default_str();
  app.add_option("--workload", workload_,
                 "The size of a benchmark: pushbroom, camera or microscope")
      ->type_name("NAME");
  app.add_option("--pixels", pixels_, "The array [64x64]")->type_name("YxX")->delimiter('x');
  app.add_option("--samples", samples_, "Samples in an interferogram [2000]");
  app.add_option("--zpd", zpd_, "The ZPD's index [the middle, or as far in as the workload's]");
  app.add_option("--noise", simulation_.noise, "Standard deviation, in counts")
      ->capture_default_str();
  app.add_option("--seed", simulation_.seed, "Of the noise and the defects")->capture_default_str();
  app.add_flag("--frame-first", file_.frame_first,
               "Makes the OPD the first axis, as a camera does");
  app.add_flag("--float", simulation_.float_samples, "Stores float32, not rounded 16-bit counts");
  app.add_flag_callback(
      "--no-truth", [this] { file_.with_truth = false; }, "Leaves the true spectra out");
  app.add_flag("--force", file_.force, "Replaces files that the simulator did not write");
}

void SimulateArguments::add_scene_options(CLI::App& app) {
  app.add_option("--scene", scene_, "gases, line, difference or thermal")
      ->type_name("NAME")
      ->capture_default_str();
  app.add_option("--line-depth", simulation_.line_depth, "Of a line in the thermal scene");
  app.add_option("--emissivity", simulation_.emissivity, "Of the thermal scene's two blackbodies")
      ->capture_default_str();
  app.add_option(
      "--instrument-drift", simulation_.instrument_drift,
      "Its emission grows and its gain falls by this share, between views before and after");
  app.add_flag("--background", background_, "Adds a view without the gases");
  app.add_option("--background-pixels", background_pixels_, "The same, for one tile of a mosaic")
      ->type_name("YxX")
      ->delimiter('x');
}

void SimulateArguments::add_motion_options(CLI::App& app) {
  app.add_option("--texture", simulation_.texture,
                 "A ground whose brightness varies by this share, rms [0.15 if it moves]");
  app.add_option("--scan", simulation_.scan,
                 "Push-broom frames at so many columns a frame; --pixels is then lines x rows");
  app.add_option("--speed-error", simulation_.speed_error, "The scan is faster by this share");
  app.add_option("--shake", simulation_.shake, "An error of the pointing, in pixels rms");
}

void SimulateArguments::add_scan_options(CLI::App& app) {
  app.add_option("--sweeps", simulation_.sweeps, "Forward and backward in turn, as the first axis");
  app.add_option("--view-sweeps", simulation_.view_sweeps, "The sweeps of the other views");
  app.add_option("--slips", simulation_.slips, "Each sweep slips by up to so many samples");
  app.add_flag("--whole-slips", simulation_.whole_slips, "Sweeps slip by whole samples");
  app.add_option("--bad-sweep", bad_sweeps_,
                 "A sweep of the scene is dead, dim, nan or disturbed, as in 3:dim")
      ->type_name("N:FAULT")
      ->delimiter(',');
  app.add_option("--folding-order", simulation_.folding_order,
                 "Moves the light up by so many times the Nyquist wavenumber");
  CLI::Option* focal_length = app.add_option("--focal-length", simulation_.focal_length,
                                             "In pixels; shortens the OPD off the optical axis");
  app.add_option("--optical-axis", simulation_.optical_axis, "Its row and column [the middle]")
      ->type_name("Y,X")
      ->delimiter(',')
      ->needs(focal_length);
  app.add_option("--wobble", simulation_.wobble, "A slow error of the OPD, in samples");
  app.add_option("--jitter", simulation_.jitter, "A random error of the OPD, in samples");
  app.add_flag("--complex", simulation_.complex_samples, "Complex samples of an undersampled band");
}

void SimulateArguments::add_detector_options(CLI::App& app) {
  DetectorDefects& defects = simulation_.detector;
  app.add_option("--drift", defects.drift, "The brightness swings by this share during a scan");
  app.add_option("--gain-spread", defects.gain_spread, "Gains differ from 1 by up to this");
  app.add_option("--nonlinearity", defects.nonlinearity,
                 "A reading of 20,000 counts needs raising by this share");
  app.add_option("--dark", defects.dark, "Offsets of up to so many counts");
  app.add_option("--spikes", defects.spikes, "The share of interferograms with a spike");
  app.add_option("--clip", defects.clip, "The highest reading, in counts");
  app.add_option("--dead-pixels", defects.dead_pixels, "The share of pixels that see nothing");
  app.add_option("--unresponsive-pixels", defects.unresponsive_pixels,
                 "The share that keeps a twentieth of its fringes");
  app.add_option("--blinking-pixels", defects.blinking_pixels,
                 "The share whose level jumps by 500 counts");
  app.add_option("--noisy-pixels", defects.noisy_pixels, "The share with ten times the noise");
}

SimulateCommand SimulateArguments::command() const {
  const Simulation base =
      workload_ ? find_choice(workloads(), "workload", *workload_).simulation : simulation_;
  SimulateCommand result{simulation_, file_};
  result.file.path = output_;
  Simulation& simulation = result.simulation;
  simulation.pixels = pixels_.empty() ? base.pixels : shape_of(pixels_);
  simulation.background = shape_of(background_pixels_);
  simulation.samples = samples_.value_or(base.samples);
  const double position = static_cast<double>(base.zpd) / static_cast<double>(base.samples);
  simulation.zpd =
      zpd_.value_or(static_cast<Index>(position * static_cast<double>(simulation.samples)));
  simulation.scene = find_choice(named_scenes, "scene", scene_).kind;
  if (background_ && simulation.background.empty()) simulation.background = simulation.pixels;
  std::ranges::transform(bad_sweeps_, std::back_inserter(simulation.bad_sweeps), bad_sweep_from);
  return result;
}

}  // namespace centerburst::cli
