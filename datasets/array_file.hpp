#pragma once

#include <array>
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
  Axis::Coordinates listed = {};
  /// Gives the coordinates if none are listed. Without either, they are indices.
  std::function<double(Index)> computed = {};
};

inline constexpr const char* complex_type_path = "/complex";

struct ArrayLayout {
  std::string path;
  SampleType type;
  /// Positions in FileLayout::scales.
  Shape axes;
  /// Pairs of `type`, as the compound (r, i). One array of a file may be complex.
  bool is_complex = false;
  std::vector<Attribute> attributes = {};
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
};

/// An HDF5 file of contiguous arrays. The library lays it out; threads then fill the arrays by
/// offset, around its lock. Until publish() no HDF5 reader opens it, and the target is untouched.
class ArrayFile {
 public:
  ArrayFile(const std::filesystem::path& target, const FileLayout& layout);

  /// In the order of FileLayout::arrays.
  [[nodiscard]] const RawArray& array(Index number) const { return arrays_.at(number); }
  [[nodiscard]] std::filesystem::path folder() const { return partial_.path().parent_path(); }

  /// Returns when what was written is on the disk.
  void sync() const { partial_.file().sync(); }
  void publish(const std::vector<Attribute>& root_attributes);

 private:
  PartialFile partial_;
  std::vector<RawArray> arrays_;
  std::array<char, 8> signature_{};
};

/// Nothing if the file is not HDF5 or has no such text attribute.
std::optional<std::string> read_root_attribute(const std::filesystem::path& path, const char* name);

}  // namespace centerburst
