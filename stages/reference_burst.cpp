#include "stages/reference_burst.hpp"

namespace centerburst {

ReferenceBurst::ReferenceBurst(const ReferencePixel& pixel, IndexRange range) {
  const BurstRule rule = BurstRule::for_scan(pixel.x.rows());
  const Index count = range.last - range.first + 1;
  const auto searched = pixel.x.middleRows(range.first, count);
  const auto real = searched.col(0);
  const auto first_of = [&](double value) {
    return std::find(real.begin(), real.end(), value) - real.begin();
  };
  bool swings = true;
  is_close_call = false;
  if (pixel.x.cols() == 2) {
    // A complex burst turns, and need not swing.
    height = searched.matrix().rowwise().norm().maxCoeff(&at);
  } else {
    const double high = real.maxCoeff();
    const double low = real.minCoeff();
    const Index high_at = first_of(high);
    const Index low_at = first_of(low);
    height = std::max(high, -low);
    at = high == -low ? std::min(high_at, low_at) : high > -low ? high_at : low_at;
    swings = std::abs(high_at - low_at) <= rule.reach;
    // Rounding could move an extreme to any sample that nearly equals it.
    const double slack = 1e-5 * height + pixel.rounding;
    is_close_call = (real >= high - slack || real <= low + slack).count() > 2;
  }
  at += range.first;
  width = height > 0 ? (pixel.x / height).square().sum() : static_cast<double>(pixel.x.rows());
  const double breadth = width * rule.least_share;
  stands_out = swings && breadth < 1;
  is_close_call = (is_close_call && breadth < 1) || std::abs(breadth - 1) < 0.01 ||
                  height <= 1e5 * pixel.rounding;
}

}  // namespace centerburst
