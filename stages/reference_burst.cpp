#include "stages/reference_burst.hpp"

namespace centerburst {

ReferenceBurst::ReferenceBurst(const ReferencePixel& pixel, IndexRange range,
                               const BurstRule& rule) {
  const Index count = range.last - range.first + 1;
  const auto searched = pixel.x.middleRows(range.first, count);
  const auto real = searched.col(0);
  const auto first_of = [&](double value) {
    return std::find(real.begin(), real.end(), value) - real.begin();
  };
  Index span = 0;
  bool swing_is_sure = true;
  double depth = 0;
  if (pixel.x.cols() == 2) {
    // A complex burst turns, and need not swing.
    height = searched.matrix().rowwise().norm().maxCoeff(&at);
  } else {
    const double high = real.maxCoeff();
    const double low = real.minCoeff();
    const Index high_at = first_of(high);
    const Index low_at = first_of(low);
    height = std::max(high, -low);
    depth = std::min(high, -low);
    at = high == -low ? std::min(high_at, low_at) : high > -low ? high_at : low_at;
    span = std::abs(high_at - low_at);
    // Rounding could move an extreme to any sample that nearly equals it.
    const double slack = 1e-5 * height + pixel.rounding;
    swing_is_sure = (real >= high - slack || real <= low + slack).count() <= 2;
  }
  at += range.first;
  width = height > 0 ? (pixel.x / height).square().sum() : static_cast<double>(pixel.x.rows());
  // With a `lean` of 1, every rounding error is taken to favour a burst, and with -1 none.
  const auto outcome = [&](double lean) {
    const double more = 1 + lean * 1e-2;
    const double moved = depth / height - rule.shift;
    const double slack = lean * (1e-6 + pixel.rounding / height);
    const double rest = width - (1 + rule.shift);
    const double doubt = BurstRule::least_rest * width;
    const auto squared = [](double value) { return value > 0 ? value * value : 0; };
    const bool is_amid_noise =
        squared(moved + slack) * more > rule.mean_share * (rest - doubt - lean * doubt / 2) &&
        squared(moved - slack) <=
            rule.least_share * std::max(rest + lean * doubt / 2, doubt) * more;
    const bool is_alone = is_amid_noise && height * more > BurstRule::least_lone_lead * depth;
    const bool swings = span <= rule.reach &&
                        static_cast<double>(span) <= BurstRule::widths_spanned * (width + 1) * more;
    return width * rule.least_share < more &&
           (is_alone || (swing_is_sure || lean == 0 ? swings : lean > 0));
  };
  stands_out = outcome(0);
  is_close_call = outcome(1) != outcome(-1) || height <= 1e5 * pixel.rounding;
}

}  // namespace centerburst
