#pragma once

#include <string>

#include "datasets/opened_input.hpp"
#include "tools/report/result_part.hpp"
#include "tools/report/stage_trace.hpp"
#include "tools/restore/summary.hpp"
#include "tools/results/stored_output.hpp"

namespace centerburst {

/// Gathers a bounded part of a run's results, and makes a page of them.
class Report {
 public:
  /// How every page starts.
  static constexpr std::string_view opening = "<!doctype html>\n<!-- centerburst report -->";

  /// The input's motion has been measured. It must outlive this.
  explicit Report(const OpenedInput& input);

  /// Takes finished tiles of the spectra, from several threads at once.
  void observe(const Tile& tile);
  [[nodiscard]] std::string page(const Summary& summary) const;

 private:
  const OpenedInput& input_;
  report::ResultPart results_;
  report::StageTrace trace_;
};

/// The same page for an output, but for what only a run knows.
std::string report_on(const StoredOutput& output, const Monitor& monitor);

}  // namespace centerburst
