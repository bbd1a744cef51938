#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "datasets/coordinates.hpp"
#include "datasets/formats/measurement.hpp"
#include "datasets/mapped_file.hpp"
#include "pipeline/source.hpp"

namespace centerburst {

struct Attribute {
  std::string name;
  std::variant<std::string, Index, std::vector<std::string>, double, std::vector<double>> value;
};

/// What a file says about one axis. Any part may be empty.
struct Axis {
  std::string name;
  /// What gives the coordinates their meaning, such as `units`.
  std::vector<Attribute> attributes;
  Coordinates coordinates;
  /// The length of its dimension scale, which in netCDF a variable may fall short of.
  Index planned_length = 0;
};

struct CubeInfo {
  /// The dataset within the file.
  std::string dataset;
  Shape shape;
  /// What read() delivers, whatever the file stores.
  SampleFormat format;
  /// The pieces in which the cube is stored; all ones if it is contiguous.
  Shape block;
  /// Reading any part of a block costs as much as reading all of it, as with compression.
  bool blocks_are_packed;
  /// Every file that is read for the cube, beginning with one that holds samples. A folder or a
  /// pattern stands for its frames.
  std::vector<std::filesystem::path> files;
  /// As in Storage.
  Saturation saturation = {};
  /// Whether release 0.1.0 may have read other values, so that its work is not to be resumed.
  bool was_misread = false;
};

/// A cube of samples in a file of any format. Threads may read at once.
class CubeReader : public Source {
 public:
  [[nodiscard]] virtual const CubeInfo& info() const = 0;
  [[nodiscard]] virtual Axis describe_axis(Index axis) const = 0;
  /// What the file says of itself and the cube, without what only describes the storage. The names
  /// differ, all text is UTF-8, and the number and sizes are bounded.
  [[nodiscard]] virtual std::vector<Attribute> attributes() const { return {}; }
  [[nodiscard]] virtual Measurement measurement() const { return {}; }
  /// Why samples are NaN that were not stored so, as far as the reads up to now have shown. Each
  /// reason goes on from "samples are missing, since".
  [[nodiscard]] virtual std::vector<std::string> why_missing() const { return {}; }
  /// The memory that a read takes beside its target.
  [[nodiscard]] virtual Index scratch_bytes() const = 0;
  [[nodiscard]] Storage storage() const final {
    const CubeInfo& cube = info();
    return {.shape = cube.shape,
            .format = cube.format,
            .block = cube.block,
            .blocks_are_packed = cube.blocks_are_packed,
            .scratch_bytes = scratch_bytes(),
            .mapping = mapping() != nullptr ? std::optional(mapping()->costs()) : std::nullopt,
            .saturation = cube.saturation};
  }
  void release_mapping() const final {
    if (mapping() != nullptr) mapping()->release();
  }

  /// Of the samples, if read() can use one.
  [[nodiscard]] virtual const MappedFile* mapping() const { return nullptr; }
};

/// One spelling for `a`, `/a` and `//a`.
inline std::filesystem::path rooted_dataset(const std::string& dataset) {
  return (std::filesystem::path("/") / dataset).lexically_normal();
}

/// The keys or flags with which the user names a cube, for messages.
struct CubeKeys {
  std::string path = "input.path";
  std::string dataset = "input.dataset";
};

/// Opens a file of any format that we read, or a folder or a pattern of frames. Without a
/// `dataset`, takes the one that the file names as its main one, or its only candidate.
std::unique_ptr<CubeReader> open_cube(const std::filesystem::path& path,
                                      const std::optional<std::string>& dataset,
                                      const CubeKeys& keys = {});

/// The datasets that could be cubes, the likelier ones first.
std::vector<std::string> list_datasets(const std::filesystem::path& path, const CubeKeys& keys);

}  // namespace centerburst
