#pragma once

#include <string_view>

#include "core/shape.hpp"

namespace centerburst::formats {

/// What the text in a TIFF's first page says of the whole stack.
struct StackDescription {
  enum class Writer { unknown, imagej, tifffile, ome };

  Writer writer = Writer::unknown;
  /// The axes along which the pages lie, slowest first, without those of the length 1. Their
  /// product fits an Index.
  Shape counts = {};
  /// ImageJ shows its channels as the colours of one image.
  bool is_composite = false;
  /// ImageJ shows other values than the stored ones.
  bool is_calibrated = false;
};

/// Text that makes no sense for pages of `frame` describes nothing.
StackDescription parse_stack_description(std::string_view text, const Shape& frame);

}  // namespace centerburst::formats
