#pragma once

#include <cstddef>

#include "core/box.hpp"
#include "datasets/mapped_file.hpp"

namespace centerburst {

/// A row-major array at an offset in a file. Boxes of it are read and written directly, by any
/// number of threads at once.
class RawArray {
 public:
  /// What is written to a scratch file need never reach the disk.
  enum class Lifetime { lasting, scratch };

  /// `elements` is the part of a larger array that is stored here. `file` must outlive this.
  RawArray(const File& file, Index offset, Box elements, Index element_bytes,
           Lifetime lifetime = Lifetime::lasting);

  [[nodiscard]] const Shape& shape() const { return elements_.extent; }

  /// Fills the part of `target`, which holds `box`, that this array covers.
  void read(const Box& box, void* target) const;
  /// The same from a mapping of the file.
  void read(const Box& box, void* target, MappedRuns& runs) const;
  /// Writes `source`, which holds `box`, and starts it on its way to the disk.
  void write(const Box& box, const void* source) const;

 private:
  const File* file_;
  Index offset_;
  Box elements_;
  Index element_bytes_;
  Lifetime lifetime_;
};

}  // namespace centerburst
