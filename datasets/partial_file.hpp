#pragma once

#include <filesystem>

#include "datasets/file.hpp"

namespace centerburst {

/// `<target>.partial`, locked against other runs. It replaces the target in one step on commit(),
/// and is removed otherwise. One that a killed run left behind is taken over.
class PartialFile {
 public:
  enum class Contents { emptied, as_left };

  /// Makes missing folders.
  explicit PartialFile(const std::filesystem::path& target, Contents contents = Contents::emptied);
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile();

  /// Beside the file that `target` names, if it is a symbolic link.
  static std::filesystem::path path_for(const std::filesystem::path& target);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const File& file() const { return file_; }

  /// Whether it stays if it is not committed.
  void set_kept(bool is_kept) { is_kept_ = is_kept; }
  void commit();

 private:
  std::filesystem::path path_;
  File file_;
  bool committed_ = false;
  bool is_kept_ = false;
};

/// Replaces a small file as a whole.
void write_text_file(const std::filesystem::path& target, const std::string& text);

}  // namespace centerburst
