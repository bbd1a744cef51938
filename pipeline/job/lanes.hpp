#pragma once

#include <map>

#include "pipeline/job/job.hpp"

namespace centerburst {

/// Restores files of one config side by side, each in a lane with a share of the threads and the
/// memory. Files of one kind share a plan, its tables and its backend, and a lane keeps its
/// workers.
class Lanes {
  struct Kind;

 public:
  /// What one thread keeps from file to file.
  class Lane {
    friend Lanes;
    std::shared_ptr<Kind> kind_;
    Crew crew_{};
    std::optional<Blank> blank_;
  };

  /// `first` tells how large the files are. `options` must outlive this.
  Lanes(const OpenedInput& first, const JobOptions& options, BackendChoice backend, Index files,
        Index most_lanes);

  [[nodiscard]] Index count() const { return count_; }
  Summary restore(const Config& config, Lane& lane);

 private:
  struct Kind {
    Kind(std::shared_ptr<const OpenedInput> first, const Lanes& lanes)
        : input(std::move(first)),
          prepared({*input, lanes.run_, lanes.backend_.kind, 1, lanes.files_}) {}

    std::shared_ptr<const OpenedInput> input;
    PreparedJob prepared;
  };

  std::shared_ptr<Kind> find(const std::string& key);
  std::shared_ptr<Kind> find_or_prepare(const std::string& key,
                                        const std::shared_ptr<const OpenedInput>& input);

  const JobOptions& options_;
  BackendChoice backend_;
  Index files_;
  Index count_;
  /// A lane's share.
  Options run_;
  std::mutex mutex_;
  /// The last few, by what their files have in common.
  std::deque<std::pair<std::string, std::shared_ptr<Kind>>> kinds_;
};

}  // namespace centerburst
