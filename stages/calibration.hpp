#pragma once

// What the checks need of the stage `calibration`.

#include "stages/reference_pixel.hpp"

namespace centerburst {

/// A pixel's spectrum and that of its hot view, each less the cold view's, with the slips undone.
struct ViewDifferences {
  ViewDifferences(const op::Calibrate& calibrate, const ReferencePixel& pixel);

  Eigen::ArrayXcd signal;
  Eigen::ArrayXcd contrast;
};

}  // namespace centerburst
