#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "core/box.hpp"
#include "core/sample_type.hpp"

namespace centerburst {

/// What it takes of memory to read a source through a mapping, in which short runs cost no more
/// than long ones.
struct Mapping {
  /// The most that touching one byte makes resident.
  Index granule_bytes;
  Index whole_bytes;
};

/// How a source is stored, which decides how it is best cut into tiles.
struct Storage {
  Shape shape;
  SampleFormat format;
  /// The pieces in which it is stored; all ones if it is contiguous.
  Shape block;
  /// Reading any part of a block costs as much as reading all of it, as with compression.
  bool blocks_are_packed = false;
  /// The memory that a read takes beside its target.
  Index scratch_bytes = 0;
  /// Whether it is an array in memory.
  bool is_resident = false;
  /// Set if it can be read so.
  std::optional<Mapping> mapping = {};
  /// The ends of the stored numbers' range, where the format does not tell them.
  Saturation saturation = {};
};

/// Buffers that one thread's reads use again and again.
struct ReadScratch {
  std::vector<std::byte> current;
  std::vector<std::byte> next;
  /// What the source's mapping may keep resident for all threads together. With 0 it is not used.
  Index mapped_bytes = 0;
};

/// A dense array in memory that holds a box of a source.
struct ResidentArray {
  const void* data;
  Box box;
};

/// Where samples come from: a file, an array, a stack of live frames. Threads may read at once.
class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual Storage storage() const = 0;

  /// Delivers the box row-major, in the machine's byte order.
  virtual void read(const Box& box, std::byte* target, ReadScratch& scratch) const = 0;

  /// Gives back the memory that reads through its mapping have taken.
  virtual void release_mapping() const {}

  /// Set if tiles may be used where they lie.
  [[nodiscard]] virtual std::optional<ResidentArray> resident() const { return std::nullopt; }
};

/// An array of the caller's. One in device memory cannot be read, and serves only a Runner for
/// that.
class ArraySource final : public Source {
 public:
  ArraySource(const ResidentArray& array, SampleFormat format) : array_(array), format_(format) {}
  /// A single value has the shape {1}.
  explicit ArraySource(const ConstArray& array);

  [[nodiscard]] Storage storage() const override;
  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override;
  [[nodiscard]] std::optional<ResidentArray> resident() const override { return array_; }

 private:
  ResidentArray array_;
  SampleFormat format_;
};

/// Shows `source` as if it had the shape `stored`, which differs from its own only by axes of the
/// length 1, and repeats that to fill `shape`.
std::shared_ptr<const Source> repeat_source(std::shared_ptr<const Source> source,
                                            const Shape& stored, const Shape& shape);

/// A box of a source, with two numbers for each complex value.
std::vector<double> read_as_doubles(const Source& source, const Box& box);

}  // namespace centerburst
