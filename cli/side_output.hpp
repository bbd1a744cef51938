#pragma once

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "datasets/partial_file.hpp"

namespace centerburst::cli {

/// An optional text file beside the main output, or `-` for standard output. It is claimed before
/// the work, so that a bad path costs no run.
class SideOutput {
 public:
  /// Refuses to be one of `files_in_use`, and then joins them. Unless forced, it replaces only a
  /// file that starts with `opening`, as an earlier one of its kind does.
  SideOutput(const std::optional<std::string>& target, std::string_view opening, bool force,
             std::vector<std::filesystem::path>& files_in_use);

  /// Where text for people goes, so that it does not mix with this output.
  [[nodiscard]] std::FILE* other_stream() const { return to_standard_output_ ? stderr : stdout; }

  /// Puts the text on the disk, but not yet in the place of an earlier file.
  void prepare(std::string text);
  void publish();
  /// Both.
  void write(std::string text);

 private:
  bool to_standard_output_;
  std::string text_;
  std::optional<PartialFile> file_;
  /// A pipe or a device, which is written as it is.
  std::optional<std::filesystem::path> stream_;
};

void flush_standard_output();

}  // namespace centerburst::cli
