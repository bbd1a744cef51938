#include "tools/simulate/config_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/json.hpp"
#include "tools/simulate/detector.hpp"
#include "tools/simulate/thermal_scene.hpp"
#include "tools/simulate/truth_grid.hpp"

namespace centerburst {
namespace {

struct ConfigLines {
  std::string text;

  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    text += fmt::format(format, std::forward<Args>(args)...) + "\n";
  }
};

void add_instrument(const Simulation& simulation, ConfigLines& lines) {
  if (simulation.has_uneven_steps()) {
    lines.add("  opd_positions: {{dataset: /opd_positions, unit: cm}}");
  } else {
    lines.add("  laser_wavenumber: {}", Simulation::laser_wavenumber);
    lines.add("  sample_spacing: {}", Simulation::sample_spacing);
  }
  if (simulation.folding_order > 0) lines.add("  folding_order: {}", simulation.folding_order);
  if (simulation.complex_samples)
    lines.add("  band_centre: {:g}", Simulation::complex_centre / Simulation::opd_step_cm);
  if (simulation.detector.clip) lines.add("  saturation_level: {}", *simulation.detector.clip);
  if (simulation.detector.has_hidden_faults()) lines.add("  bad_pixels: {{dataset: /bad_pixels}}");
  if (simulation.scan) {
    lines.add("  scan: {{frame_axis: 0, columns_per_frame: {}}}",
              simulation.has_scan_errors() ? "auto" : fmt::format("{}", *simulation.scan));
  }
}

void add_detector_stages(const Simulation& simulation, ConfigLines& lines) {
  const DetectorDefects& defects = simulation.detector;
  if (defects.dark > 0) lines.add("  - dark: {{frame: {{dataset: /dark}}}}");
  if (defects.nonlinearity > 0) {
    lines.add("  - nonlinearity: {{coefficients: [1, {:.12g}]}}",
              Detector(simulation).quadratic_coefficient());
  }
  if (defects.gain_spread > 0) lines.add("  - flat_field: {{gain: {{dataset: /gain}}}}");
  if (simulation.shake > 0 && !simulation.scan) lines.add("  - steady");
  if (defects.spikes > 0) lines.add("  - despike");
  if (defects.drift > 0) {
    // The drift has one period in a scan, so it is faster in a short one.
    const double drift = 1 / (static_cast<double>(simulation.samples) * Simulation::opd_step_cm);
    lines.add("  - brightness_correction: {{cutoff: {:.0f}}}", std::max(50.0, 4 * drift));
  }
}

void add_transform_stages(const Simulation& simulation, const TruthGrid& grid, ConfigLines& lines) {
  // Complex samples have no pedestal, and their mean is light within the band.
  if (!simulation.complex_samples) lines.add("  - dc_removal");
  if (simulation.has_uneven_steps()) lines.add("  - resample_opd");
  lines.add("  - apodization: {{window: blackman_harris_3}}");
  if (simulation.scene == SceneKind::difference) {
    lines.add("  - phase_correction: {{method: stored, reference: {{dataset: /reference}}}}");
  } else if (simulation.scene != SceneKind::thermal) {
    lines.add("  - phase_correction: {{method: mertz}}");
  }
  lines.add("  - fft: {{zero_fill: {}}}", grid.zero_fill());
}

std::string blackbody_keys(const Simulation& simulation, View view) {
  std::string keys = fmt::format("dataset: /{}, ", name_of(view));
  keys += simulation.instrument_drift > 0
              ? "kelvin: {attribute: kelvin}, time: {attribute: seconds}"
              : fmt::format("kelvin: {}", ThermalScene::blackbody_kelvin(view));
  if (simulation.emissivity < 1) {
    keys += fmt::format(", emissivity: {}, surroundings_kelvin: {}", simulation.emissivity,
                        ThermalScene::surroundings_kelvin);
  }
  return "{" + keys + "}";
}

void add_blackbody(const Simulation& simulation, View before, View after, ConfigLines& lines) {
  if (simulation.instrument_drift == 0)
    return lines.add("      {}: {}", name_of(before), blackbody_keys(simulation, before));
  lines.add("      {}:", name_of(before));
  for (const View view : {before, after})
    lines.add("        - {}", blackbody_keys(simulation, view));
}

void add_spectral_stages(const Simulation& simulation, const TruthGrid& grid, ConfigLines& lines) {
  if (simulation.focal_length) lines.add("  - off_axis: {{scale: {{dataset: /scale}}}}");
  if (const auto& crop = grid.crop())
    lines.add("  - crop: {{min: {}, max: {}}}", crop->min, crop->max);
  if (!simulation.background.empty())
    lines.add("  - ratio: {{background: {{dataset: /background}}, result: absorbance}}");
  if (simulation.scene == SceneKind::thermal) {
    lines.add("  - calibration:");
    add_blackbody(simulation, View::hot, View::hot_after, lines);
    add_blackbody(simulation, View::cold, View::cold_after, lines);
    lines.add("      result: radiance");
  }
  if (simulation.sweeps) {
    lines.add("  - average_sweeps: {{write_noise: true{}}}",
              simulation.bad_sweeps.empty() ? "" : ", reject_outliers: true");
  }
  const DetectorDefects& defects = simulation.detector;
  if (defects.dead_pixels > 0 || defects.clip || defects.has_hidden_faults()) {
    lines.add("  - replace_flagged: {{flags: [constant, saturated{}]}}",
              defects.has_hidden_faults() ? ", masked" : "");
  }
}

}  // namespace

std::string simulated_config(const Simulation& simulation, const SimulatedFile& file) {
  const TruthGrid grid(simulation);
  ConfigLines lines;
  lines.add("# Restores a simulated cube.");
  lines.add("input:");
  // A JSON string is a YAML string, whatever the file is called.
  lines.add("  path: {}", Json(file.path.filename().string()).text());
  lines.add("  dataset: /interferogram");
  lines.add("  opd_axis: {}", !file.frame_first ? -1 : simulation.sweeps ? 1 : 0);
  if (simulation.sweeps) lines.add("  sweep_axis: 0");
  if (simulation.view_sweeps || simulation.slips > 0 || !simulation.bad_sweeps.empty())
    lines.add("  sweep_directions: 2");
  if (simulation.instrument_drift > 0) lines.add("  time: {{attribute: seconds}}");
  lines.add("instrument:");
  add_instrument(simulation, lines);
  lines.add("stages:");
  add_detector_stages(simulation, lines);
  add_transform_stages(simulation, grid, lines);
  add_spectral_stages(simulation, grid, lines);
  lines.add("output:");
  lines.add("  path: {}", Json(file.path.stem().string() + "_spectra.h5").text());
  return lines.text;
}

}  // namespace centerburst
