#pragma once

#include <filesystem>
#include <future>

#include "pipeline/job/opened_input.hpp"
#include "pipeline/job/stream.hpp"

namespace centerburst {

/// What a job's tasks are fitted to. The input and the options must outlive them.
struct Setting {
  const OpenedInput& input;
  /// The config's, or a file's share of them.
  const Options& run;
  BackendKind backend;
  /// The ranks that share a cube, and the files that share the sample of validation.
  Index ranks = 1;
  Index files = 1;
};

/// What the tasks of one file run with.
struct Workplace {
  /// Those of the setting's input, or of one that is just like it.
  const OpenedCubes& cubes;
  /// For scratch files.
  std::filesystem::path folder;
  TableReader read_table;
  const Monitor& monitor;
};

/// One plan's way through cubes of one kind. Once it is warmed up, threads may share it.
class Task {
 public:
  /// `plan` must outlive this. `subject` is as in a Stream.
  Task(const Setting& setting, const CubePlan& plan, Feed feed, std::string subject);

  [[nodiscard]] const CubePlan& plan() const { return plan_; }
  [[nodiscard]] BackendKind backend_kind() const { return setting_.backend; }
  [[nodiscard]] const std::string& subject() const { return subject_; }
  [[nodiscard]] const Tiling& tiling() const { return tiling_; }
  [[nodiscard]] const Backend& backend() const { return *backend_.get(); }

  [[nodiscard]] Index least_bytes() const;
  /// Chooses the tiles, or refuses the budget.
  void fit_into(const MemoryBudget& budget);
  /// Lets a GPU start while the caller prepares files.
  void warm_up();
  /// Frees the backend.
  void cool_down() { backend_ = {}; }

  /// If the GPU has too little memory, the crew's tiles shrink, to whole `granule`s.
  StreamTally run(const Workplace& workplace, Crew& crew,
                  const std::function<void(const Batch&)>& write, const Sharing& sharing = {},
                  const std::optional<Shape>& granule = {}) const;

 private:
  Setting setting_;
  const CubePlan& plan_;
  Feed feed_;
  std::string subject_;
  Tiling tiling_{};
  std::shared_future<std::unique_ptr<Backend>> backend_;
};

/// Unpacks a cube's blocks into memory or a scratch file, on `workers` threads.
std::unique_ptr<CubeReader> unpack(const CubeReader& cube, bool to_disk, Index workers,
                                   const Workplace& workplace);

}  // namespace centerburst
