#include "cli/summary_text.hpp"

#include <fmt/format.h>

#include <numbers>

#include "core/timing.hpp"
#include "pipeline/checks/verdicts.hpp"

namespace centerburst::cli {
namespace {

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string axis_text(const Summary& summary) {
  const Signal& output = summary.output;
  const std::string unit = output.axis_unit() + (output.is_spectrum() ? ""
                                                 : output.first_lag   ? " of lag"
                                                                      : " of OPD");
  std::string text = fmt::format("{:.6g} to {:.6g} {} in steps of {:.4g}", output.coordinate(0),
                                 output.coordinate(output.length - 1), unit,
                                 output.coordinate(1) - output.coordinate(0));
  if (output.is_spectrum() && summary.resolution)
    text += fmt::format(", resolution {:.4g}{}", *summary.resolution,
                        output.axis_unit() == "cm-1" ? "" : " cm-1");
  if (summary.typical_zpd) text += fmt::format(", ZPD near sample {}", *summary.typical_zpd);
  return text;
}

std::string motion_text(const MotionSummary& motion) {
  std::string text =
      motion.speed
          ? fmt::format(
                "{:.5g} columns a frame in {} frames, straying over {:.2f} columns and {:.2f} rows",
                *motion.speed, motion.frames, motion.range[0], motion.range[1])
          : fmt::format("over {:.2f} rows and {:.2f} columns in {} frames", motion.range[0],
                        motion.range[1], motion.frames);
  if (motion.rotation_range)
    text += fmt::format(", turning over {:.2f} degrees",
                        *motion.rotation_range * 180 / std::numbers::pi);
  if (motion.bridged_frames > 0) text += fmt::format("; {} bridged", motion.bridged_frames);
  return text;
}

std::string sweeps_text(const Summary& summary) {
  std::vector<std::string> parts;
  const auto size_of_slip = [](const SweepVerdict& verdict) {
    return std::abs(verdict.whole_slip);
  };
  if (const auto slipped = sweeps_where(
          summary.verdicts, [](const SweepVerdict& verdict) { return verdict.whole_slip != 0; });
      !slipped.empty()) {
    parts.push_back(
        fmt::format("{} slipped by up to {:.3g} samples", name_sweeps(slipped),
                    size_of_slip(std::ranges::max(summary.verdicts, {}, size_of_slip))));
  } else if (summary.has_slips) {
    parts.emplace_back("none slipped");
  }
  const std::vector<Index> rejected = summary.rejected_sweeps();
  parts.push_back((rejected.empty() ? "none" : name_sweeps(rejected)) + " rejected");
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string backend_text(const Summary& summary) {
  const auto& [kind, reason] = summary.backend;
  return fmt::format(
      "{}{}, {}{}{}", to_string(kind),
      summary.backend_description.empty() ? "" : " (" + summary.backend_description + ")",
      counted(summary.workers, "thread"),
      summary.ranks > 1 ? fmt::format(" on {} ranks", summary.ranks) : "",
      reason.empty() ? "" : "; chosen by auto: " + reason);
}

std::string flagged_text(const Summary& summary) {
  return fmt::format("{} of {}{}{}", summary.flagged.pixels, counted(summary.pixels(), "pixel"),
                     summary.flagged.pixels == 0 ? "" : ": ", summary.flagged.describe());
}

std::string validation_text(const Summary& summary) {
  const Validation& tally = summary.validation;
  if (tally.pixels == 0) return "skipped";
  std::string text = fmt::format(
      "passed on {}{} and {} of noise: largest error {:.1e}, tolerance {:g}",
      counted(tally.pixels, "pixel"),
      tally.other_pixels > 0 ? fmt::format(", {} of other arrays", tally.other_pixels) : "",
      tally.noise_pixels, tally.largest_error, tally.tolerance);
  if (tally.undetermined_bins > 0)
    text += fmt::format("; {} without a phase left out", counted(tally.undetermined_bins, "bin"));
  return text;
}

std::string checks_text(const CheckList& checks) {
  std::vector<std::string> parts;
  if (const auto failed = checks.names_with(Check::Status::failed); !failed.empty())
    parts.push_back(fmt::format("{} failed ({})", failed.size(), fmt::join(failed, ", ")));
  parts.push_back(fmt::format("{} passed", checks.names_with(Check::Status::passed).size()));
  if (const auto skipped = checks.names_with(Check::Status::skipped); !skipped.empty())
    parts.push_back(fmt::format("{} skipped ({})", skipped.size(), fmt::join(skipped, ", ")));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string time_text(const Timings& timings) {
  std::vector<std::string> parts;
  for (const auto& [name, seconds] : timings.steps()) {
    if (seconds > 0) parts.push_back(fmt::format("{} {}", name, format_seconds(seconds)));
  }
  return fmt::format("{}: {}", format_seconds(timings.total), fmt::join(parts, ", "));
}

std::string compute_text(const Summary& summary) {
  std::vector<std::string> parts;
  if (summary.backend.kind != BackendKind::cuda) parts.emplace_back("GPU not used");
  for (const ComputeTime& time : summary.compute_times) {
    const char* name = time.backend == BackendKind::cuda  ? "GPU"
                       : time.backend == BackendKind::cpu ? "CPU"
                                                          : "reference";
    std::string text = fmt::format("{} {}", name, format_seconds(time.seconds));
    if (time.backend != BackendKind::cuda) text += " on " + counted(time.threads, "thread");
    if (time.backend != summary.backend.kind) {
      text += fmt::format(" (scaled from a sample of {})", counted(time.measured_pixels, "pixel"));
    }
    parts.push_back(text);
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace

std::string summary_text(const Summary& summary) {
  std::string text;
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:<12}{}\n", label, value);
  };
  line("input", fmt::format("{} {}: {} {}, {} on axis {}", summary.input_path, summary.dataset,
                            to_string(summary.input_shape), to_string(summary.sample_format),
                            summary.output.bins && summary.output.bins->given ? "bins" : "OPD",
                            summary.opd_axis));
  if (summary.status == Summary::Status::skipped) {
    line("skipped", summary.output_path + " is complete for this input and config");
    return text;
  }
  line("output", fmt::format("{}: {} {}, {}", summary.output_path,
                             summary.is_motion_pending ? "as many pixels as the motion allows, of"
                                                       : to_string(summary.output.result_shape()),
                             summary.output.is_complex ? "complex float32" : "float32",
                             summary.output.quantity));
  line("axis", axis_text(summary));
  if (const auto motion = summary.motion()) line("motion", motion_text(*motion));
  line("backend", backend_text(summary));
  if (summary.status == Summary::Status::checked) {
    line("memory", fmt::format("{} MB, for tiles of {}", ceil_div(summary.memory_bytes, mebibyte),
                               counted(summary.tile_pixels, "pixel")));
    if (!summary.is_motion_pending) {
      const Index bytes = volume(summary.output.result_shape()) *
                          (summary.output.is_complex ? 2 : 1) * size_of<float>;
      line("disk", fmt::format("{} MB for the spectra", ceil_div(bytes, mebibyte)));
    }
    line("checks", checks_text(summary.checks));
    return text;
  }
  if (summary.earlier_pixels > 0)
    line("resumed", fmt::format("{} of {} were done", summary.earlier_pixels,
                                counted(summary.pixels(), "pixel")));
  if (!summary.verdicts.empty()) line("sweeps", sweeps_text(summary));
  line("flagged", flagged_text(summary));
  line("validation", validation_text(summary));
  line("checks", checks_text(summary.checks));
  line("time", time_text(summary.timings));
  line("compute", compute_text(summary));
  return text;
}

}  // namespace centerburst::cli
