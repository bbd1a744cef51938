#pragma once

#include <complex>

namespace centerburst {

/// Columns as the real part and rows as the imaginary one, from the middle of an image.
using Point = std::complex<double>;

/// A rigid motion in the plane: a turn about the origin, from the columns towards the rows, and
/// then a shift.
struct Pose {
  Point shift = 0;
  double angle = 0;

  Point operator()(Point point) const { return std::polar(1.0, angle) * point + shift; }
  [[nodiscard]] Pose after(const Pose& first) const {
    return {(*this)(first.shift), angle + first.angle};
  }
  [[nodiscard]] Pose inverse() const { return {-std::polar(1.0, -angle) * shift, -angle}; }
};

}  // namespace centerburst
