#pragma once

#include "datasets/partial_file.hpp"
#include "tools/characterize/characterization.hpp"

namespace centerburst::characterize {

/// The file of the maps and the findings. It is claimed before the work, so that a bad path costs
/// no run, and appears whole or not at all.
class InstrumentFile {
 public:
  /// Refuses to replace one of `files_in_use`, or unless forced a file of another kind.
  InstrumentFile(const std::filesystem::path& path,
                 const std::vector<std::filesystem::path>& files_in_use, bool force);

  void publish(const Characterization& characterization, const Config& config);

 private:
  PartialFile partial_;
};

}  // namespace centerburst::characterize
