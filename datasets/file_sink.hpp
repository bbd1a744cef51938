#pragma once

#include "core/ranks.hpp"
#include "datasets/checkpoint.hpp"

namespace centerburst {

/// `output.path` with `{stem}` and `{name}` filled in.
std::filesystem::path output_path(const Config& config);

/// Refuses a `target` that is, or whose partial file is, one of `files` under any name.
void refuse_to_replace(const std::filesystem::path& target,
                       const std::vector<std::filesystem::path>& files);

/// The fingerprint of the unfinished or else the finished output of an earlier run, if there is
/// one.
std::string earlier_fingerprint(const OpenedInput& input);

/// The input with the choices that release 0.1.0 made in place of today's defaults. Null unless
/// they differ, and that release has begun the output for this very job.
std::unique_ptr<OpenedInput> open_as_begun(const OpenedInput& input, const Processor& processor);

/// What may be done to an output.
struct OutputRules {
  /// Replaces a file that is not an earlier output.
  bool force = false;
  /// Skips an output that is complete, and goes on with one that is not.
  bool resume = false;
  /// Files beside the input that the output must not replace.
  std::vector<std::filesystem::path> protected_files = {};
  /// Takes what the user should know before the work is done.
  std::function<void(const std::string&)> tell = {};
};

/// Refuses an output that the rules forbid to write.
void require_replaceable(const Output& output, const OutputRules& rules);

/// An output file, as ranks share it and a later run resumes it. The first rank owns the file. All
/// ranks make the same calls.
class FileSink final : public Sink {
 public:
  /// Refuses to replace what it must not, and writes nothing. The first three must outlive this.
  FileSink(const OpenedInput& input, const OutputRules& rules, const Ranks& ranks,
           const Processor& processor);

  /// Whether the run is to resume, and the output is already what it would give.
  [[nodiscard]] bool is_complete() const { return is_complete_; }
  /// Why a run that was to resume starts afresh. Empty if it does not, or found nothing.
  [[nodiscard]] const std::string& change() const { return change_; }

  /// Once the plan is fitted. `layout` passes from one output to the next of the same plan.
  void open(std::optional<LayoutTemplate>& layout);

  [[nodiscard]] std::filesystem::path folder() const {
    return output_->partial_path().parent_path();
  }

  [[nodiscard]] bool wants(Part part) const override;
  void write(Part part, const Box& pixels, const void* values) override;
  void take_verdicts(std::span<const SweepVerdict> verdicts) override;
  [[nodiscard]] std::optional<Shape> granule(Part part) const override;
  [[nodiscard]] DoneTiles earlier_tiles(Part part) const override;
  void read_flags(const Box& pixels, std::uint32_t* flags) const override;
  void checkpoint(Part part, const DoneTiles& done) override;

  /// What is written will not be resumed.
  void abandon();
  /// Returns when all that the ranks have written is on the disk.
  void sync() const;
  void publish(Provenance provenance);

 private:
  std::string start_or_resume(std::optional<LayoutTemplate>& layout);
  /// Its position among the plan's results.
  [[nodiscard]] Index number_of(Part part) const;

  const OpenedInput& input_;
  const OutputRules& rules_;
  const Ranks& ranks_;
  std::filesystem::path target_;
  /// Whether the output's shapes wait for the motion to be measured.
  bool is_provisional_;
  std::unique_ptr<Output> output_;
  Fingerprint fingerprint_;
  bool is_complete_ = false;
  std::string change_;
  Checkpoint checkpoint_;
};

}  // namespace centerburst
