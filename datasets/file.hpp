#pragma once

#include <filesystem>
#include <string>

#include "centerburst/error.hpp"
#include "core/index.hpp"

namespace centerburst {

/// An open file that any number of threads read and write by offset.
class File {
 public:
  /// `flags` are those of open(2). Failures are reported as errors of `kind`.
  File(const std::filesystem::path& path, int flags, ErrorKind kind);
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  /// A file without a name, which vanishes however the program ends.
  static File scratch_in(const std::filesystem::path& folder);
  static File scratch_in_memory();

  void read(Index offset, void* target, Index bytes) const;
  void write(Index offset, const void* source, Index bytes) const;
  /// Starts the written range on its way to the disk, so that sync() has less to wait for.
  void start_writeback(Index offset, Index bytes) const;
  void sync() const;
  [[nodiscard]] Index size() const;
  void resize(Index bytes) const;

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// Throws the error that errno describes: "cannot <action> <name>: <cause>. <remedy>".
  [[noreturn]] void fail_to(const char* action) const;

 private:
  File(int descriptor, std::string name, ErrorKind kind);

  int descriptor_;
  std::string name_;
  ErrorKind kind_;
};

/// The first bytes of a file, or none if it cannot be read.
std::string read_opening(const std::filesystem::path& path, Index bytes);

bool is_on_nfs(const std::filesystem::path& folder);

/// Refuses at once if `folder`'s file system has fewer than `bytes` free.
void require_free_space(const std::filesystem::path& folder, Index bytes,
                        const std::string& purpose);

}  // namespace centerburst
