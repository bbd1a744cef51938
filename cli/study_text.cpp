#include "cli/study_text.hpp"

#include <fmt/core.h>

namespace centerburst::cli {
namespace {

constexpr const char* row = "{:<10} {:>7} {:>9} {:>7} {:>9} {:>9} {:>9} {:>10} {:>11}\n";

std::string result_row(const PassStudy& study, const PassResult& result) {
  const PassResult* cpu = study.find(BackendKind::cpu, result.passes);
  return fmt::format(
      row,
      fmt::format("{}{}", to_string(result.backend),
                  result.measured_pixels < study.pixels ? "*" : ""),
      result.passes, format_seconds(result.seconds.median),
      fmt::format("{:.0f}%", 100 * result.seconds.spread()),
      result.transfer_seconds > 0 ? format_seconds(result.transfer_seconds) : "-",
      format_seconds(result.compute_seconds), format_seconds(result.setup_seconds),
      fmt::format("{:.3g}", static_cast<double>(study.pixels) / result.seconds.median),
      cpu != nullptr ? fmt::format("{:.3g}", cpu->seconds.median / result.seconds.median) : "-");
}

std::string verdict(const PassStudy& study) {
  const Index most_passes = study.results.back().passes;
  if (study.find(BackendKind::cuda, most_passes) == nullptr) return "No GPU was timed.\n";
  if (study.find(BackendKind::cpu, most_passes) == nullptr) return "";
  const std::optional<Index> passes = study.gpu_overtakes_at();
  if (!passes)
    return "With its set-up counted, the GPU does not overtake the CPU on these figures.\n";
  return fmt::format("With its set-up counted, the GPU overtakes the CPU at {} pass{}{}.\n",
                     *passes, *passes == 1 ? "" : "es",
                     *passes > most_passes ? " (extrapolated)" : "");
}

}  // namespace

std::string study_text(const PassStudy& study, Index cube_pixels) {
  std::string text = fmt::format(
      "{} of the cube's {} pixels{}; the median of {} runs from host memory to host memory\n",
      study.pixels, cube_pixels,
      study.pixels < cube_pixels ? " (raise run.memory_mb for more)" : "", study.repeats);
  for (const auto& [kind, description] : study.descriptions)
    text += fmt::format("{}: {}\n", to_string(kind), description);
  text += '\n';
  text += fmt::format(row, "backend", "passes", "time", "spread", "transfer", "compute", "set-up",
                      "spectra/s", "x the CPU");
  bool any_scaled = false;
  for (const PassResult& result : study.results) {
    text += result_row(study, result);
    any_scaled |= result.measured_pixels < study.pixels;
  }
  if (any_scaled) text += "* timed on fewer pixels and scaled up\n";
  return text + '\n' + verdict(study);
}

}  // namespace centerburst::cli
