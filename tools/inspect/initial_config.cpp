// `restore init`: the findings as a config. All text from the file passes in_quotes or printable.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/config_node.hpp"
#include "datasets/formats/text.hpp"
#include "datasets/frame_files.hpp"
#include "datasets/recorded_stages.hpp"
#include "tools/inspect/findings.hpp"

namespace centerburst {
namespace inspection {
namespace {

namespace fs = std::filesystem;

class CommentedConfig {
 public:
  /// A line of YAML, a comment, or both.
  void add(std::string_view yaml, std::string_view comment = "") {
    const bool needs_gap = !comment.empty() && !formats::trimmed(yaml).empty();
    text += fmt::format("{}{}{}{}\n", yaml, needs_gap ? "  " : "", comment.empty() ? "" : "# ",
                        formats::printable(comment));
  }

  void add(const RecordedStage& stage) {
    // On one line, as it is the stage that users comment out.
    if (stage.name == "zpd") {
      for (const auto& [key, value, remark] : stage.options)
        add(fmt::format("  - zpd: {{{}: {}}}", key, value), remark);
      return;
    }
    add(fmt::format("  - {}{}", stage.name, stage.options.empty() ? "" : ":"));
    for (const auto& [key, value, remark] : stage.options)
      add(fmt::format("      {}: {}", key, value.empty() ? to_fill_in : value), remark);
  }

  std::string text;
};

/// Where the dataset is open, what all those with centre bursts have in common.
std::optional<Index> common_opd_axis(const Findings& findings) {
  std::optional<Index> common;
  for (const DatasetFindings& dataset : findings.datasets) {
    if (!dataset.opd || !dataset.has_bursts()) continue;
    const Index from_end = dataset.opd->axis - std::ssize(dataset.cube->info().shape);
    if (common.value_or(from_end) != from_end) return std::nullopt;
    common = from_end;
  }
  return common;
}

void add_open_input(const Findings& findings, CommentedConfig& config) {
  config.add("  dataset:", "fill in one of these:");
  for (const DatasetFindings& dataset : findings.datasets) {
    config.add("  ",
               fmt::format("  {} ({}){}", formats::printable(dataset.name),
                           dataset.cube ? to_string(dataset.cube->info().shape) : "unreadable",
                           dataset.has_bursts() ? ", with centre bursts" : ""));
  }
  if (const auto axis = common_opd_axis(findings)) {
    config.add(fmt::format("  opd_axis: {}", *axis), "along which there are centre bursts");
  } else {
    config.add(fmt::format("  opd_axis: {}", to_fill_in), "counted from 0");
  }
}

void add_main_input(const DatasetFindings& dataset, CommentedConfig& config) {
  const CubeInfo& info = dataset.cube->info();
  config.add("  dataset: " + formats::in_quotes(dataset.name),
             fmt::format("{}, {}", to_string(info.shape), to_string(info.format)));
  for (const std::string& note : dataset.measurement.remarks()) config.add("  ", note);
  if (dataset.opd) {
    config.add(fmt::format("  opd_axis: {}", dataset.opd->axis), dataset.opd->evidence);
  } else {
    config.add(fmt::format("  opd_axis: {}", to_fill_in),
               "counted from 0; no one axis shows centre bursts");
  }
  if (const auto axis = dataset.measurement.frame_axis) {
    config.add(
        "  ",
        fmt::format(
            "It is {} for a staring camera, whose frames are the steps in OPD. "
            "If the fringes lie across each frame, it is -1 along a row, or -2 down a column.",
            *axis));
  }
  if (const auto axis = dataset.measurement.sweep_axis) {
    config.add(fmt::format("  sweep_axis: {}", *axis), "each is restored alone, then averaged");
  } else if (info.shape.size() > 3) {
    config.add("  ", "If an axis counts repeated sweeps, name it as sweep_axis to average them.");
  }
}

/// Attributes have no agreed names or units, so they are shown and not used.
void add_step_hints(const CubeReader& cube, CommentedConfig& config) {
  for (const auto& [name, value] : cube.attributes()) {
    const std::string lower = formats::lower_case(name);
    const auto mentions = [&](const char* word) { return lower.find(word) != std::string::npos; };
    if (std::ranges::none_of(std::array{"laser", "opd", "step", "spacing", "sampling"}, mentions))
      continue;
    std::visit(
        [&, &key = name]<class T>(const T& single) {
          if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>)
            config.add("  ", fmt::format("The file has {} = {}", key, single));
        },
        value);
  }
}

/// The frames cannot tell whether the scene moves through the fringes or is seen through a slit.
void add_scan_hint(Index frame_axis, CommentedConfig& config) {
  config.add("  ",
             "For a push-broom scan, whose scene moves through the fringes, add these three:");
  config.add("  ", "scan:");
  config.add("  ", fmt::format("  frame_axis: {}", frame_axis));
  config.add("  ", "  columns_per_frame: auto  # measures the path; a number is an even speed");
}

void add_instrument_section(const DatasetFindings* dataset, CommentedConfig& config) {
  config.add("instrument:");
  const Measurement measurement = dataset != nullptr ? dataset->measurement : Measurement();
  if (measurement.opd_step_cm) {
    config.add(fmt::format("  opd_step_cm: {:#}", *measurement.opd_step_cm), "from the file");
  } else {
    config.add("  opd_step_cm:", "fill in the OPD between two samples, or else the next two");
    config.add("  ", "laser_wavenumber:  # in cm-1");
    config.add("  ", "sample_spacing:  # the laser's zero crossings from one sample to the next");
    if (dataset != nullptr && dataset->cube->info().shape.size() <= 2)
      config.add("  ",
                 "laser_signal: {dataset: NAME}  # with those two, if the samples were taken at "
                 "even times");
    if (dataset != nullptr) add_step_hints(*dataset->cube, config);
  }
  if (measurement.folding_order > 0)
    config.add(fmt::format("  folding_order: {}", measurement.folding_order));
  if (dataset != nullptr && dataset->opd) {
    if (const auto level = dataset->opd->statistics.likely_clipping_level())
      config.add("  ", fmt::format("saturation_level: {}  # samples stop at this value", *level));
  }
  if (measurement.frame_axis) add_scan_hint(*measurement.frame_axis, config);
}

void add_usual_stages(const DatasetFindings* dataset, CommentedConfig& config) {
  config.add("stages:", "the usual ones; `restore options` lists all");
  if (dataset != nullptr && dataset->measurement.frame_axis) {
    config.add("  ", "- dark: {frame: {path: dark.tif}}  # for a stack of them, add dataset: mean");
    config.add("  ", "- flat_field: {frame: {path: flat.tif}}");
  }
  // Complex samples have no pedestal, and their mean is light within the band.
  if (dataset == nullptr || !dataset->cube->info().format.is_complex) config.add("  - dc_removal");
  config.add("  - apodization: {window: blackman_harris_3}");
  config.add("  - phase_correction: {method: mertz}");
  config.add("  - fft: {zero_fill: 2}");
  config.add("  ", "- crop: {min: 900, max: 3800}  # in cm-1");
  config.add("  ", "- ratio: {background: {path: background.h5}, result: absorbance}");
}

void add_recorded_stages(const Measurement& measurement, const Processing& processing,
                         CommentedConfig& config) {
  config.add("",
             "For many files, each with its own settings, use input.processing: recorded instead.");
  config.add("stages:", "as recorded, with details fitted to spectra from this vendor's software");
  for (const RecordedStage& stage : recorded_stages(measurement)) config.add(stage);
  if (const auto& band = processing.kept_band) {
    config.add("  ", fmt::format("- crop: {{min: {}, max: {}}}  # the band that the vendor kept",
                                 band->min, band->max));
  }
  if (const auto& background = processing.background) {
    const std::string source = background->path.empty()
                                   ? "dataset: " + background->dataset
                                   : "path: " + formats::in_quotes(background->path.string());
    // Not as a comment, whose quotes would be escaped once more.
    config.add(
        fmt::format("  # - ratio: {{background: {{{}}}, result: {}}}", source, background->result));
  }
}

/// OPUS counts measurements in the extension, which must then tell their outputs apart.
std::string output_name(const fs::path& input) {
  const std::string extension = input.extension().string();
  const bool is_counter = extension.size() > 1 && formats::parse_number<Index>(extension.substr(1));
  return is_counter ? fmt::format("{}_{}_spectra.h5", input.stem().string(), extension.substr(1))
                    : fmt::format("{}_spectra.h5", input.stem().string());
}

std::string config_for(const fs::path& path, const Findings& findings) {
  const DatasetFindings* main = findings.main ? &findings.datasets[*findings.main] : nullptr;
  CommentedConfig config;
  const bool is_frames = names_frames(path);
  const std::string name = (is_frames ? path.parent_path() : path).filename();
  config.add("", fmt::format("For {}, {} of the format {}.", formats::printable(name),
                             is_frames ? "a folder" : "a file", findings.format));
  config.add("", "Save this, fill in any gaps, and run restore --config on it.");
  config.add("input:");
  config.add((is_frames ? "  frames: " : "  path: ") + formats::in_quotes(path.string()));
  main != nullptr ? add_main_input(*main, config) : add_open_input(findings, config);
  add_instrument_section(main, config);
  if (main != nullptr && main->measurement.processing) {
    add_recorded_stages(main->measurement, *main->measurement.processing, config);
  } else {
    add_usual_stages(main, config);
  }
  config.add("output:");
  config.add("  path: " + formats::in_quotes(is_frames ? name + "_spectra.h5" : output_name(path)),
             "beside this config");
  return config.text;
}

}  // namespace
}  // namespace inspection

std::string initial_config(const InspectionRequest& request) {
  const inspection::Findings findings = inspection::examine_file(request);
  namespace fs = std::filesystem;
  std::error_code absent;
  const fs::path named =
      fs::absolute(fs::is_directory(request.path, absent) ? request.path / "*" : request.path);
  // The file itself may be a link, whose companions lie beside it and not beside its target.
  return inspection::config_for(fs::weakly_canonical(named.parent_path()) / named.filename(),
                                findings);
}

}  // namespace centerburst
