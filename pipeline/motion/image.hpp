#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <span>

#include "kernels/fourier.hpp"

namespace centerburst {

using Image = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline Plane size_of_image(const Image& image) { return {image.rows(), image.cols()}; }

/// The part of an image within `reach` of a pixel.
template <class Array>
auto surroundings(Array& image, Plane centre, Plane reach) {
  const Index top = std::max<Index>(centre.rows - reach.rows, 0);
  const Index left = std::max<Index>(centre.columns - reach.columns, 0);
  return image.block(top, left, std::min<Index>(centre.rows + reach.rows + 1, image.rows()) - top,
                     std::min<Index>(centre.columns + reach.columns + 1, image.cols()) - left);
}

/// The mean of the finite pixels, or `otherwise` if there are none.
float finite_mean(const Eigen::Ref<const Image>& image, float otherwise);

/// Gives each pixel that is not finite that mean of its neighbours.
void fill_gaps(Image& image, float otherwise);

/// With 0 for each pixel that is not finite.
Image without_gaps(const Image& image);

/// Applies the taps along each row, and then takes the sum of neighbouring rows so many times. Only
/// whole results are kept.
Image filter(const Image& image, std::span<const float> taps, Index row_sums);

/// Gives the sum over any rectangle of an image in constant time.
class AreaSums {
 public:
  template <class Values>
  void assign(const Eigen::ArrayBase<Values>& values) {
    sums_.setZero(values.rows() + 1, values.cols() + 1);
    for (Index row = 0; row < values.rows(); ++row) {
      double along = 0;
      for (Index column = 0; column < values.cols(); ++column) {
        along += values(row, column);
        sums_(row + 1, column + 1) = sums_(row, column + 1) + along;
      }
    }
  }

  [[nodiscard]] double over(Plane corner, Plane size) const {
    const auto [top, left] = corner;
    const Index bottom = top + size.rows;
    const Index right = left + size.columns;
    return sums_(bottom, right) - sums_(top, right) - sums_(bottom, left) + sums_(top, left);
  }

 private:
  Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> sums_;
};

}  // namespace centerburst
