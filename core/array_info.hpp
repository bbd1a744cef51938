#pragma once

#include <string>

#include "core/box.hpp"
#include "core/sample_type.hpp"

namespace centerburst {

/// What planning needs to know of a stored array.
struct ArrayInfo {
  Shape shape;
  SampleFormat format;
  /// Which array it is, for messages.
  std::string title = "the input";
  /// As in a Flight::Detector.
  bool is_deskewed = false;
};

}  // namespace centerburst
