#pragma once

#include <vector>

#include "core/lazy.hpp"
#include "datasets/hdf5/library.hpp"
#include "datasets/mapped_file.hpp"

namespace centerburst::hdf5 {

/// The chunks of a dataset without filters, which any number of threads read by offset.
class PlainChunks {
 public:
  /// Whether all chunks are stored, and the library can tell where in good time. Needs the Lock.
  static bool can_locate(hid_t dataset, const Shape& chunk, Index element_bytes);

  /// Needs the Lock. `dataset` and `file` must outlive this.
  PlainChunks(hid_t dataset, const File& file, const Shape& chunk, Index element_bytes);

  /// No chunk reaches beyond this.
  [[nodiscard]] Index file_bytes() const { return file_bytes_; }

  void read(const Box& box, std::byte* target) const;
  void read(const Box& box, std::byte* target, MappedRuns& runs) const;

 private:
  [[nodiscard]] std::vector<Index> find_offsets(hid_t dataset) const;

  const File& file_;
  Index file_bytes_;
  Shape shape_;
  Grid chunks_;
  Index element_bytes_;
  Lazy<std::vector<Index>> offsets_;
};

}  // namespace centerburst::hdf5
