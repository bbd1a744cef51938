#pragma once

#include "pipeline/job/job_options.hpp"
#include "pipeline/job/stream.hpp"

namespace centerburst {

/// `output.path` with `{stem}` filled in.
std::filesystem::path output_path(const Config& config);

/// Refuses a `target` that is, or whose partial file is, one of `files` under any name.
void refuse_to_replace(const std::filesystem::path& target,
                       const std::vector<std::filesystem::path>& files);

/// The fingerprint of the unfinished or else the finished output of an earlier run, if there is
/// one.
std::string earlier_fingerprint(const OpenedInput& input);

/// An output as ranks share it and a later run resumes it. The first rank owns the file. All ranks
/// make the same calls.
class Destination {
 public:
  /// Refuses to replace what it must not, and writes nothing. Both must outlive this.
  Destination(const OpenedInput& input, const JobOptions& options, BackendKind backend);

  /// Whether the run is to resume, and the output is already what it would give.
  [[nodiscard]] bool is_complete() const { return is_complete_; }
  /// Why a run that was to resume starts afresh. Empty if it does not, or found nothing.
  [[nodiscard]] const std::string& change() const { return change_; }

  /// Once the plan is final. `blank` may be null.
  void open(OutputContents contents, std::optional<Blank>* blank);
  [[nodiscard]] const Output& output() const { return *output_; }
  /// For the task of that number.
  Sharing share(Index task, const Shape& pixels, Part part);
  /// What is written will not be resumed.
  void abandon();
  void publish(Provenance provenance);

 private:
  void check_target() const;
  std::string start_or_resume(std::optional<Blank>* blank);

  const OpenedInput& input_;
  const JobOptions& options_;
  std::filesystem::path target_;
  std::unique_ptr<Output> output_;
  std::string fingerprint_;
  bool is_complete_ = false;
  std::string change_;
  Checkpoint checkpoint_;
};

}  // namespace centerburst
