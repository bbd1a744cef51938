#pragma once

#include <deque>
#include <mutex>

#include "tools/restore/restore_file.hpp"

namespace centerburst {

/// Restores files of one config side by side, each with a share of the threads and the memory.
/// Files of one shape and type share a plan, with its tables and its backend.
class SharedPlans {
 public:
  /// `first` tells how large the files are. `options` must outlive this.
  SharedPlans(const OpenedInput& first, const RestoreOptions& options, BackendChoice backend,
              Index most_at_once);

  /// How many threads may call `restore`, each with a workspace of its own.
  [[nodiscard]] Index files_at_once() const { return files_at_once_; }

  Summary restore(const Config& config, FileWorkspace& workspace);

 private:
  std::shared_ptr<engine::Plan> plan_for(const Config& config, const OpenedFiles& files);

  const RestoreOptions& options_;
  BackendChoice backend_;
  Index files_at_once_;
  /// With one file's share.
  Processor processor_;
  std::mutex mutex_;
  /// The last few, by what their files have in common.
  std::deque<std::pair<std::string, std::shared_ptr<engine::Plan>>> plans_;
};

}  // namespace centerburst
