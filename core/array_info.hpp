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
  /// Set for the frames of one live push-broom line; see Flight::Detector.
  bool is_deskewed = false;
  /// As in Storage.
  Saturation saturation = {};
  /// Whether its file says that one of its axes counts sweeps.
  bool has_sweep_axis = false;
  /// If it is a block of a larger cube: where it starts in that, along each pixel axis.
  Shape origin = {};
};

}  // namespace centerburst
