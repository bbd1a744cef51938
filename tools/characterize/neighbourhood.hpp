#pragma once

#include <vector>

#include "core/box.hpp"

namespace centerburst::characterize {

/// A value for each pixel, row-major. NaN stands for none.
using PixelMap = std::vector<double>;

/// The pixels around each pixel of an image, along its last two axes.
class Neighbourhood {
 public:
  explicit Neighbourhood(const Shape& image);

  /// The values of the other pixels up to `reach` rows and columns away, without any NaN. In an
  /// image of one row or column they reach twice as far.
  [[nodiscard]] std::vector<double> values(const PixelMap& map, Index pixel, Index reach) const;

 private:
  Index rows_;
  Index columns_;
};

/// The values that are not NaN.
std::vector<double> numbers_in(PixelMap map);

/// The standard deviation that Gaussian values with this median absolute deviation have. There must
/// be one.
double robust_deviation(std::vector<double> values);

}  // namespace centerburst::characterize
