#pragma once

// What a file says and shows, for `inspect` to tell and `init` to act on.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "datasets/cube.hpp"
#include "tools/inspect/inspect.hpp"
#include "tools/inspect/line_statistics.hpp"

namespace centerburst::inspection {

struct OpdAxis {
  Index axis;
  /// Why it is that one.
  std::string evidence;
  LineStatistics statistics;
};

struct DatasetFindings {
  std::string name;
  /// Null if it cannot be read, for the reason in `problem`.
  std::unique_ptr<CubeReader> cube;
  std::string problem;
  /// With what the axes' coordinates and the sampling add.
  Measurement measurement;
  bool is_sampled = false;
  std::optional<OpdAxis> opd;

  [[nodiscard]] bool has_bursts() const {
    return opd && opd->statistics.burst >= LineStatistics::least_burst;
  }
};

struct Findings {
  std::string format;
  std::vector<DatasetFindings> datasets;
  /// Those beyond a long list.
  Index unlisted = 0;
  /// The dataset that the user or the file names, or else the only one with centre bursts.
  std::optional<std::size_t> main;
};

Findings examine_file(const InspectionRequest& request);

}  // namespace centerburst::inspection
