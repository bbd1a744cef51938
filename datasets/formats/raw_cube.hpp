#pragma once

#include <memory>

#include "datasets/cube.hpp"

namespace centerburst::formats {

/// A cube of plain numbers, as a header describes it.
struct RawLayout {
  std::string dataset = "/data";
  Shape shape;
  SampleFormat format;
  bool is_big_endian = false;
  /// The cube's axes in the order in which they are stored, the slowest first.
  Shape stored_axes;
  /// One file, or a file for each tile of a mosaic, in row-major order.
  std::vector<std::filesystem::path> data_files;
  /// What each of the files holds; empty for the whole cube.
  Shape tile;
  /// Where the numbers start in each of the files.
  Index offset = 0;

  std::vector<std::filesystem::path> header_files;
  /// One for each axis, or none.
  std::vector<Axis> axes;
  std::vector<Attribute> attributes;
  Measurement measurement;
};

/// Checks that the files are as long as the layout says, and reads them by offset.
std::unique_ptr<CubeReader> open_raw_cube(RawLayout layout, const CubeKeys& keys);

}  // namespace centerburst::formats
