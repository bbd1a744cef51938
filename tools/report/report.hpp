#pragma once

#include <string>

#include "datasets/opened_input.hpp"
#include "tools/report/kept_spectra.hpp"
#include "tools/report/pixel_maps.hpp"
#include "tools/report/stage_trace.hpp"
#include "tools/restore/summary.hpp"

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
  report::KeptSpectra spectra_;
  report::PixelMaps maps_;
  report::StageTrace trace_;
};

}  // namespace centerburst
