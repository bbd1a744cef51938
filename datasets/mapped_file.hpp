#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "datasets/file.hpp"
#include "pipeline/source.hpp"

namespace centerburst {

/// Bytes of a file, and where they are to go.
struct FileRun {
  Index offset;
  Index bytes;
  std::byte* target;
};

/// A range of a file in the page cache, from which any number of threads copy short runs without a
/// system call for each. The pages that they touch count as the process's resident memory, so they
/// are given back whenever they exceed an allowance.
class MappedFile {
 public:
  /// Null if the range is not in the page cache, where faults would wait for the disk one after
  /// another, or cannot be mapped. `file` must outlive the result.
  static std::unique_ptr<MappedFile> if_cached(const File& file, Index offset, Index bytes);

  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] Mapping costs() const { return {granule_bytes_, granules() * granule_bytes_}; }

  /// Fails as File::read does if the file has shrunk or cannot be read.
  void read(std::span<const FileRun> runs, Index allowance_bytes) const;
  /// Gives all pages back.
  void release() const;

 private:
  MappedFile(const File& file, Index offset, std::span<std::byte> memory);

  [[nodiscard]] Index granules() const { return std::ssize(is_resident_); }
  [[nodiscard]] const std::byte* address(Index offset) const {
    return memory_.data() + (offset - offset_);
  }
  void copy(std::span<const FileRun> runs, Index allowance_bytes) const;
  void count_as_resident(const FileRun& run, Index allowance_bytes) const;
  void release(Index first_granule, Index end_granule) const;

  const File& file_;
  /// Of the start of the memory.
  Index offset_;
  std::span<std::byte> memory_;
  /// The most that one fault maps, and how far into such a granule the memory starts.
  Index granule_bytes_;
  Index lead_bytes_;
  mutable std::vector<std::atomic<bool>> is_resident_;
  mutable std::atomic<Index> resident_granules_ = 0;
  mutable std::atomic<Index> released_slices_ = 0;
};

/// Collects runs, and reads them from a MappedFile many at a time.
class MappedRuns {
 public:
  MappedRuns(const MappedFile& file, Index allowance_bytes)
      : file_(file), allowance_bytes_(allowance_bytes) {}

  void add(const FileRun& run) {
    if (count_ == runs_.size()) read();
    runs_[count_++] = run;
  }
  /// Reads those that are waiting.
  void read() { file_.read({runs_.data(), std::exchange(count_, 0)}, allowance_bytes_); }

 private:
  const MappedFile& file_;
  Index allowance_bytes_;
  std::array<FileRun, 2048> runs_;
  std::size_t count_ = 0;
};

/// Reads a box of a RawArray or the like: through the mapping, if there is one and `scratch`
/// allows.
template <class Array>
void read_box(const Array& array, const MappedFile* mapping, const ReadScratch& scratch,
              const Box& box, std::byte* target) {
  if (mapping == nullptr || scratch.mapped_bytes == 0) return array.read(box, target);
  MappedRuns runs(*mapping, scratch.mapped_bytes);
  array.read(box, target, runs);
}

}  // namespace centerburst
