#include "pipeline/motion/image.hpp"

#include <cmath>

namespace centerburst {

float finite_mean(const Eigen::Ref<const Image>& image, float otherwise) {
  const Index count = image.isFinite().count();
  if (count == 0) return otherwise;
  return static_cast<float>(image.isFinite().select(image, 0).cast<double>().sum() /
                            static_cast<double>(count));
}

void fill_gaps(Image& image, float otherwise) {
  if (image.allFinite()) return;
  const Image given = image;
  for (Index row = 0; row < image.rows(); ++row) {
    for (Index column = 0; column < image.cols(); ++column) {
      if (!std::isfinite(given(row, column)))
        image(row, column) = finite_mean(surroundings(given, {row, column}, {1, 1}), otherwise);
    }
  }
}

Image without_gaps(const Image& image) { return image.isFinite().select(image, 0); }

Image filter(const Image& image, std::span<const float> taps, Index row_sums) {
  Image sums = Image::Zero(image.rows(), image.cols() + 1 - std::ssize(taps));
  for (Index tap = 0; tap < std::ssize(taps); ++tap)
    sums += taps[tap] * image.middleCols(tap, sums.cols());
  for (Index rows = image.rows() - 1; rows >= image.rows() - row_sums; --rows) {
    for (Index row = 0; row < rows; ++row) sums.row(row) += sums.row(row + 1);
  }
  return sums.topRows(image.rows() - row_sums);
}

}  // namespace centerburst
