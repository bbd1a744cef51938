#pragma once

// Reading the headers of files that may be truncated, or may lie.

#include <bit>
#include <cstring>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "datasets/file.hpp"

namespace centerburst::formats {

class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] Index size() const { return size_; }

  /// Refuses a part that the file does not hold before it allocates anything.
  [[nodiscard]] std::string read(Index offset, Index bytes) const;
  /// The first `bytes`, or all of a shorter file.
  [[nodiscard]] std::string head(Index bytes) const { return read(0, std::min(bytes, size_)); }

  /// The message is the file's name, followed by these words.
  template <class... Args>
  [[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) const {
    fail(ErrorKind::input, "{} {}", path_.string(),
         fmt::format(format, std::forward<Args>(args)...));
  }
  [[noreturn]] void reject_as_damaged(std::string_view symptom) const {
    reject("is damaged: {}. Copy it again.", symptom);
  }

 private:
  std::filesystem::path path_;
  File file_;
  Index size_;
};

/// The little-endian number at `offset`, or 0 if `bytes` end before it does.
template <class T>
T number_at(std::string_view bytes, Index offset) {
  static_assert(std::endian::native == std::endian::little);
  T number{};
  if (offset >= 0 && offset <= std::ssize(bytes) - size_of<T>)
    std::memcpy(&number, bytes.data() + offset, sizeof(T));
  return number;
}

/// The position of `wanted` among the names of a file's datasets, which are in lower case and start
/// with a slash. Without one, it is the first. `key` is what names it, for messages.
Index choose_dataset(const InputFile& file, const std::vector<std::string>& names,
                     const std::optional<std::string>& wanted, std::string_view key);

/// The files in one folder. Sets that were written on Windows name each other in any letter case.
class Siblings {
 public:
  /// By their names in lower case.
  using Listing = std::map<std::string, std::filesystem::path>;

  explicit Siblings(const std::filesystem::path& file);

  /// The file of exactly that name, or else one whose name differs only in case.
  [[nodiscard]] std::optional<std::filesystem::path> find(const std::string& name) const;
  [[nodiscard]] const Listing& all() const { return *files_; }

 private:
  std::filesystem::path folder_;
  std::shared_ptr<const Listing> files_;
};

}  // namespace centerburst::formats
