#include "tools/simulate/check.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "tools/simulate/motion.hpp"
#include "tools/simulate/texture.hpp"

namespace centerburst {
namespace {

template <class T>
void require_range(std::string_view flag, T value, T min, T max, std::string_view unit = "") {
  if (value >= min && value <= max) return;
  fail(ErrorKind::config, "{} must be from {} to {}{}.", flag, min, max, unit);
}

struct Feature {
  std::string_view flag;
  bool is_present;
};

void exclude(const Feature& feature, std::initializer_list<Feature> others,
             std::string_view reason) {
  for (const Feature& other : others) {
    if (!feature.is_present || !other.is_present) continue;
    fail(ErrorKind::config, "{} does not go with {}: {}. Leave one out.", feature.flag, other.flag,
         reason);
  }
}

void require(const Feature& feature, const Feature& needed) {
  if (feature.is_present && !needed.is_present)
    fail(ErrorKind::config, "{} needs {}.", feature.flag, needed.flag);
}

void check_sizes(const Simulation& simulation) {
  require_range<Index>("--samples", simulation.samples, 2, limits::samples);
  require_range<Index>("--zpd", simulation.zpd, 0, simulation.samples - 1, ", the last sample");
  if (simulation.sweeps) require_range<Index>("--sweeps", *simulation.sweeps, 2, 100'000);
  const Index most_axes = limits::rank - (simulation.sweeps ? 2 : 1);
  if (simulation.pixels.empty() || std::ssize(simulation.pixels) > most_axes ||
      std::ranges::min(simulation.pixels) < 1) {
    fail(ErrorKind::config, "--pixels takes 1 to {} lengths above 0, such as 64x64.", most_axes);
  }
  const auto divides = [](Index tile, Index length) { return tile > 0 && length % tile == 0; };
  if (!simulation.background.empty() &&
      !std::ranges::equal(simulation.background, simulation.pixels, divides)) {
    fail(ErrorKind::config, "--background-pixels must divide each length of the array, {}.",
         to_string(simulation.pixels));
  }
}

void check_strengths(const Simulation& simulation) {
  const DetectorDefects& detector = simulation.detector;
  require_range<double>("--noise", simulation.noise, 0, 65535, " counts");
  require_range<double>("--line-depth", simulation.line_depth, 0, 0.9);
  require_range<double>("--emissivity", simulation.emissivity, 0.5, 1);
  require_range<double>("--instrument-drift", simulation.instrument_drift, 0, 0.5);
  require_range<Index>("--folding-order", simulation.folding_order, 0, 100);
  // Together these two still leave the samples in order.
  require_range<double>("--wobble", simulation.wobble, 0, 10, " samples");
  require_range<double>("--jitter", simulation.jitter, 0, 0.4, " samples");
  require_range<double>("--shake", simulation.shake, 0, 10, " pixels");
  require_range<double>("--drift", detector.drift, 0, 0.5);
  require_range<double>("--gain-spread", detector.gain_spread, 0, 0.5);
  require_range<double>("--nonlinearity", detector.nonlinearity, 0, 0.5);
  require_range<double>("--dark", detector.dark, 0, 10000, " counts");
  require_range<double>("--spikes", detector.spikes, 0, 1);
  require_range<double>("--dead-pixels", detector.dead_pixels, 0, 1);
  require_range<double>("--unresponsive-pixels", detector.unresponsive_pixels, 0, 1);
  require_range<double>("--blinking-pixels", detector.blinking_pixels, 0, 1);
  require_range<double>("--noisy-pixels", detector.noisy_pixels, 0, 1);
  if (detector.dead_pixels + detector.unresponsive_pixels + detector.blinking_pixels +
          detector.noisy_pixels >
      1) {
    fail(ErrorKind::config,
         "the shares of dead, unresponsive, blinking and noisy pixels add up to more than 1.");
  }
  if (detector.clip) require_range<Index>("--clip", *detector.clip, 1, 65535, " counts");
}

void check_sweeps(const Simulation& simulation) {
  const Feature slips{"--slips", simulation.slips != 0};
  const Feature bad{"--bad-sweep", !simulation.bad_sweeps.empty()};
  const Feature views{"--view-sweeps", simulation.view_sweeps.has_value()};
  for (const Feature& feature : {slips, bad, views})
    require(feature, {"--sweeps", simulation.sweeps.has_value()});
  require(views, {"a second view, as of --background or --scene thermal",
                  !simulation.other_views().empty()});
  require({"--whole-slips", simulation.whole_slips},
          {"--slips of 1 or more", simulation.slips >= 1});
  if (views.is_present) require_range<Index>("--view-sweeps", *simulation.view_sweeps, 2, 100'000);
  const Index short_wing = simulation.samples - 1 - simulation.long_wing();
  require_range<double>("--slips", simulation.slips, 0, static_cast<double>(short_wing) / 2,
                        " samples, half of the short wing");
  for (const BadSweep& sweep : simulation.bad_sweeps) {
    require_range<Index>("--bad-sweep", sweep.sweep, 0, *simulation.sweeps - 1, ", the last sweep");
    if (std::ranges::count(simulation.bad_sweeps, sweep.sweep, &BadSweep::sweep) > 1)
      fail(ErrorKind::config, "--bad-sweep names sweep {} twice.", sweep.sweep);
    require({"a sweep of NaN", sweep.fault == SweepFault::nan},
            {"--float", simulation.float_samples || simulation.complex_samples});
  }
}

void check_angles(const Simulation& simulation) {
  if (!simulation.focal_length) return;
  if (!simulation.optical_axis.empty() && simulation.optical_axis.size() != 2) {
    fail(ErrorKind::config, "--optical-axis takes a row and a column, such as 31.5,31.5.");
  }
  // The light must stay between the two frequencies at which it would fold.
  const double least_cosine = 1 - 0.05 / (simulation.band_start() + 0.5);
  const Index count = volume(simulation.pixels);
  const Index columns = simulation.pixels.back();
  for (const Index corner : {Index{0}, columns - 1, count - columns, count - 1}) {
    if (simulation.cosine(corner) >= least_cosine) continue;
    fail(ErrorKind::config,
         "--focal-length must be a finite number of pixels that keeps the cosine of every pixel's "
         "angle above {:.4g}. Raise it.",
         least_cosine);
  }
}

void check_scan(const Simulation& simulation) {
  if (!simulation.scan) {
    if (simulation.speed_error != 0) fail(ErrorKind::config, "--speed-error needs --scan.");
    return;
  }
  require_range<double>("--scan", std::abs(*simulation.scan), 0.01, 100,
                        " columns a frame, of either sign");
  require_range<double>("--speed-error", simulation.speed_error, -0.5, 0.5);
  constexpr double most_frames = 1e6;
  if (nominal_frames(simulation) > most_frames) {
    fail(ErrorKind::config,
         "this scan takes more than {} frames. Raise --scan, or lower --samples or the lines of "
         "--pixels.",
         most_frames);
  }
}

void check_texture(const Simulation& simulation) {
  if (!simulation.is_textured()) return;
  if (simulation.pixels.size() != 2) {
    fail(ErrorKind::config,
         "with --texture, --scan or --shake, --pixels takes two lengths, such as 64x64.");
  }
  require_range<double>("--texture", simulation.texture_rms(), 0, 0.3);
  // The pedestal and the continuum's centre burst, at the mean brightness.
  constexpr double peak_counts = 31000;
  const DetectorDefects& detector = simulation.detector;
  const double highest = peak_counts * (1 + texture_peak * simulation.texture_rms()) *
                             (1 + detector.drift) * (1 + detector.gain_spread) +
                         detector.dark;
  if (highest > 65535 && !simulation.float_samples) {
    fail(ErrorKind::config,
         "the brightest ground could read {:.0f} counts, more than 16 bits hold. Lower --texture, "
         "--drift, --gain-spread or --dark, or add --float.",
         highest);
  }
}

void check_combinations(const Simulation& simulation, const SimulatedFile& file) {
  const DetectorDefects& detector = simulation.detector;
  const Feature line{"--scene line", simulation.scene == SceneKind::line};
  const Feature difference{"--scene difference", simulation.scene == SceneKind::difference};
  const Feature thermal{"--scene thermal", simulation.scene == SceneKind::thermal};
  const Feature background{"--background", !simulation.background.empty()};
  const Feature folding{"--folding-order", simulation.folding_order > 0};
  const Feature complex{"--complex", simulation.complex_samples};
  const Feature wobble{"--wobble", simulation.wobble > 0};
  const Feature jitter{"--jitter", simulation.jitter > 0};
  const Feature drift{"--drift", detector.drift > 0};
  const Feature gains{"--gain-spread", detector.gain_spread > 0};
  const Feature dark{"--dark", detector.dark > 0};
  const Feature spikes{"--spikes", detector.spikes > 0};
  const Feature clip{"--clip", detector.clip.has_value()};
  const Feature dead{"--dead-pixels", detector.dead_pixels > 0};
  const Feature angles{"--focal-length", simulation.focal_length.has_value()};
  const Feature scan{"--scan", simulation.scan.has_value()};
  const Feature shake{"--shake", simulation.shake > 0};
  const Feature texture{"--texture", simulation.texture.has_value()};
  const Feature unresponsive{"--unresponsive-pixels", detector.unresponsive_pixels > 0};
  const Feature blinking{"--blinking-pixels", detector.blinking_pixels > 0};
  const Feature noisy{"--noisy-pixels", detector.noisy_pixels > 0};

  require({"--line-depth", simulation.line_depth > 0}, thermal);
  require({"--emissivity", simulation.emissivity < 1}, thermal);
  require({"--instrument-drift", simulation.instrument_drift > 0}, thermal);
  require(noisy, {"--noise above 0", simulation.noise > 0});
  exclude(background, {line, difference, thermal}, "that scene has no gases to leave out");
  exclude(
      {"--background-pixels", background.is_present && simulation.background != simulation.pixels},
      {gains, dark, dead, unresponsive, blinking, noisy, angles},
      "a smaller background cannot share a defect of each pixel");
  exclude(folding, {thermal}, "blackbodies this cold give no light in that band");
  exclude(folding, {wobble, jitter}, "an undersampled band cannot be interpolated");
  exclude(complex, {folding}, "complex samples have their own band");
  exclude(complex, {background, difference, thermal}, "only the scene can be complex");
  exclude(complex,
          {drift,
           gains,
           dark,
           spikes,
           blinking,
           {"--nonlinearity", detector.nonlinearity > 0},
           clip,
           wobble,
           jitter},
          "an instrument corrects that before it makes the samples complex");
  exclude({"--samples under 256", simulation.samples < 256}, {drift, spikes},
          "so short a scan cannot tell it from the centre burst");
  for (const Feature& textured : {scan, shake, texture}) {
    exclude(textured, {line, difference, thermal, background},
            "the textured ground is a scene of its own, with one view");
    exclude(textured,
            {{"--slips", simulation.slips > 0},
             {"--bad-sweep", !simulation.bad_sweeps.empty()},
             unresponsive,
             blinking,
             noisy},
            "the textured ground is simulated without that defect");
    exclude(textured, {complex}, "complex samples have no pedestal to show the texture");
  }
  for (const Feature& motion : {scan, shake}) {
    exclude(motion, {spikes, clip, dead, angles},
            "its correction needs each interferogram to come from one pixel");
  }
  exclude(scan,
          {{"--sweeps", simulation.sweeps.has_value()}, {"--frame-first", file.frame_first}, drift},
          "a push-broom frame holds every OPD at once");
}

}  // namespace

void check_simulation(const Simulation& simulation, const SimulatedFile& file) {
  check_sizes(simulation);
  check_strengths(simulation);
  check_sweeps(simulation);
  check_combinations(simulation, file);
  check_texture(simulation);
  check_scan(simulation);
  check_angles(simulation);
}

}  // namespace centerburst
