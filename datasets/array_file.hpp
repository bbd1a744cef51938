#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "datasets/cube.hpp"
#include "datasets/partial_file.hpp"
#include "datasets/raw_array.hpp"

namespace centerburst {

/// An axis of the file's arrays.
struct Scale {
  std::string path;
  Index length;
  std::vector<Attribute> attributes = {};
  Coordinates listed = {};
  /// Gives the coordinates if none are listed. Without either, they are indices.
  std::function<double(Index)> computed = {};
};

/// Those that are written.
Coordinates coordinates_of(const Scale& scale);

inline constexpr const char* complex_type_path = "/complex";

struct ArrayLayout {
  std::string path;
  SampleType type;
  /// Positions in FileLayout::scales.
  Shape axes;
  /// Pairs of `type`, as the compound (r, i). One array of a file may be complex.
  bool is_complex = false;
  std::vector<Attribute> attributes = {};
  /// Unless it is empty, the array is shuffled and deflated in chunks of this shape.
  Shape chunk = {};

  [[nodiscard]] Index element_bytes() const { return SampleFormat{type, is_complex}.bytes(); }
};

struct GroupLayout {
  std::string path;
  std::vector<Attribute> attributes;
  /// Objects that also appear in this group, as soft links of the same name.
  std::vector<std::string> links = {};
};

struct FileLayout {
  std::vector<Scale> scales;
  std::vector<ArrayLayout> arrays;
  std::vector<GroupLayout> groups;
  /// Of the root. They lie at the start of the file, where they outlast its truncation.
  std::vector<Attribute> first_attributes = {};
};

/// Makes an HDF5 file of a partial one, and returns where each array starts, or -1 for a compressed
/// one. Threads fill the arrays by offset, around the library's lock. No reader opens the file yet.
std::vector<Index> lay_out_hdf5(const PartialFile& partial, const FileLayout& layout);
/// Commits such a file.
void publish_hdf5(PartialFile& partial, const std::vector<Attribute>& root_attributes);

/// Both steps, with the arrays between them.
class ArrayFile {
 public:
  ArrayFile(const std::filesystem::path& target, const FileLayout& layout);

  /// In the order of FileLayout::arrays.
  [[nodiscard]] const RawArray& array(Index number) const { return arrays_.at(number); }
  void publish(const std::vector<Attribute>& root_attributes) {
    publish_hdf5(partial_, root_attributes);
  }

 private:
  PartialFile partial_;
  std::vector<RawArray> arrays_;
};

/// Fills the compressed arrays of a file that is laid out. Threads compress at once.
class ChunkWriter {
 public:
  virtual ~ChunkWriter() = default;
  /// The box starts and ends on the array's chunks, or at its end.
  virtual void write(const ArrayLayout& array, const Box& box, const void* values) const = 0;
  virtual void close() = 0;
};

std::unique_ptr<ChunkWriter> open_chunk_writer(const PartialFile& partial);

/// Nothing if the file is not HDF5 or has no such text attribute.
std::optional<std::string> read_root_attribute(const std::filesystem::path& path, const char* name);

/// Nothing if the HDF5 file has no such dataset.
std::optional<Index> rank_of_dataset(const std::filesystem::path& path, const std::string& dataset);
/// From one of the rank 0.
std::int32_t read_single_number(const std::filesystem::path& path, const std::string& dataset);

/// Whether an HDF5 file that no longer opens had that text among its `first_attributes`.
bool is_remnant_with(const std::filesystem::path& path, std::string_view text);

}  // namespace centerburst
