#pragma once

#include <filesystem>
#include <future>

#include "pipeline/job/opened_input.hpp"
#include "pipeline/job/stream.hpp"

namespace centerburst {

/// What all tasks of a job run with.
struct Workplace {
  /// For scratch files.
  std::filesystem::path folder;
  TableReader read_table;
  const Monitor& monitor;
};

/// One plan's way through one cube.
class Task {
 public:
  /// `input` and `plan` must outlive this. `subject` is as in a Stream.
  Task(const OpenedInput& input, const CubePlan& plan, const Feed& feed, BackendKind backend,
       std::string subject);

  [[nodiscard]] const CubePlan& plan() const { return plan_; }
  [[nodiscard]] BackendKind backend_kind() const { return backend_kind_; }
  [[nodiscard]] const std::string& subject() const { return subject_; }
  [[nodiscard]] const Tiling& tiling() const { return tiling_; }
  /// Known once it has run.
  [[nodiscard]] const std::string& backend_description() const { return backend_description_; }

  [[nodiscard]] Index least_bytes() const;
  /// Chooses the tiles, or refuses the budget.
  void fit_into(const MemoryBudget& budget);
  /// Lets a GPU start while the caller prepares files.
  void warm_up();
  /// Frees all that it took before it returns.
  StreamTally run(const Workplace& workplace, std::function<void(const Batch&)> write);

 private:
  const Geometry& geometry_;
  const Options& run_;
  const CubePlan& plan_;
  std::unique_ptr<CubeReader> cube_;
  BackendKind backend_kind_;
  std::string subject_;
  Tiling tiling_{};
  std::future<std::unique_ptr<Backend>> starting_;
  std::string backend_description_;
};

/// Unpacks a cube's blocks into memory or a scratch file, on `workers` threads.
std::unique_ptr<CubeReader> unpack(const CubeReader& cube, bool to_disk, Index workers,
                                   const Workplace& workplace);

}  // namespace centerburst
