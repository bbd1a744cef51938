#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/index.hpp"

namespace centerburst {

/// A file, or all frames of a folder or a pattern, as it was when this was made.
class FileState {
 public:
  explicit FileState(std::filesystem::path path);

  /// Its size and time of change, in a line.
  [[nodiscard]] std::string size_and_time() const;
  /// Tells it from another file with the same of those: by all of its bytes if it is small, and
  /// else by its name and pieces from all over it.
  [[nodiscard]] const std::string& contents() const { return contents_; }

  /// Throws an error of the input if it is no longer so.
  void require_unchanged() const;

 private:
  struct Status {
    Index inode = 0;
    Index size = -1;
    Index written_ns = 0;
    /// A new name or permission moves this time too, and no program can set it back.
    Index touched_ns = 0;

    bool operator==(const Status&) const = default;
  };

  [[nodiscard]] Status status() const;
  [[nodiscard]] static Status status_of_file(const char* path);
  [[nodiscard]] std::string digest_contents() const;

  std::filesystem::path path_;
  bool is_frames_;
  Status status_;
  std::string contents_;
};

/// FNV-1a, which is the same in every build.
std::string digest_of(std::string_view text);

}  // namespace centerburst
