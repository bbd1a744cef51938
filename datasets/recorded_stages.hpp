#pragma once

// The processing that a file records, as the stages of a config.

#include <string>
#include <vector>

#include "datasets/formats/measurement.hpp"

namespace centerburst {

struct RecordedOption {
  std::string key;
  /// A YAML scalar, or empty if the user has to give it.
  std::string value;
  /// Where the value comes from, or why there is none. It may hold text from the file.
  std::string remark = {};
};

struct RecordedStage {
  std::string name;
  std::vector<RecordedOption> options = {};
};

/// Always the same five, which end with the single-beam spectrum. `zpd` has at most one option. The
/// measurement must have a `processing`.
std::vector<RecordedStage> recorded_stages(const Measurement& measurement);

}  // namespace centerburst
