#include "pipeline/motion/lag_search.hpp"

#include <cmath>

#include "pipeline/fourier.hpp"

namespace centerburst {
namespace {

/// The products of two images must stay within float32, whatever the detector's unit.
Image scaled_to_one(const Image& image) {
  Image scaled = without_gaps(image);
  if (const float largest = scaled.abs().maxCoeff(); largest > 0) scaled /= largest;
  return scaled;
}

}  // namespace

LagSearch::LagSearch(BackendKind backend, Plane size, bool moves_rows)
    : size_(size),
      reach_{moves_rows ? size.rows / 4 : 0, size.columns / 4},
      most_lag_{reach_.rows > 0 ? 2 * reach_.rows + peak_reach : 0,
                2 * reach_.columns + peak_reach},
      products_(2 * most_lag_.rows + 1, 2 * most_lag_.columns + 1) {
  correlator_ = make_correlator(
      backend, Correlation::linear(size_, size_, {-most_lag_.rows, -most_lag_.columns},
                                   size_of_image(products_)));
}

void LagSearch::set_key(const Image& key) {
  const Image scaled = scaled_to_one(key);
  correlator_->set_reference({scaled.data(), false});
  key_power_.assign(scaled.square());
}

void LagSearch::compare(const Image& image) {
  const Image scaled = scaled_to_one(image);
  correlator_->run({scaled.data(), false}, {products_.data(), false}, 1, {});
  image_power_.assign(scaled.square());
}

Plane LagSearch::overlap(Plane lag) const {
  return {size_.rows - std::abs(lag.rows), size_.columns - std::abs(lag.columns)};
}

double LagSearch::score(Plane lag) const {
  const Plane in_image{std::max<Index>(lag.rows, 0), std::max<Index>(lag.columns, 0)};
  const Plane in_key{in_image.rows - lag.rows, in_image.columns - lag.columns};
  const double power =
      image_power_.over(in_image, overlap(lag)) * key_power_.over(in_key, overlap(lag));
  // Below this, the transforms' rounding would outweigh the products.
  if (power <= 1e-6 * image_power_.over({0, 0}, size_) * key_power_.over({0, 0}, size_)) return 0;
  return products_(lag.rows + most_lag_.rows, lag.columns + most_lag_.columns) / std::sqrt(power);
}

Image LagSearch::scores_around(Plane lag) const {
  return Image::NullaryExpr(
      2 * reach_.rows + 1, 2 * reach_.columns + 1, [&](Eigen::Index row, Eigen::Index column) {
        return static_cast<float>(
            score({lag.rows - reach_.rows + row, lag.columns - reach_.columns + column}));
      });
}

Point LagSearch::best_shift() const {
  const auto taper = [](Index most) {
    return Eigen::ArrayXf(1 - Eigen::ArrayXf::LinSpaced(2 * most + 1, -0.25F, 0.25F).abs());
  };
  Plane at{};
  ((scores_around({0, 0}).colwise() * taper(reach_.rows)).rowwise() *
   taper(reach_.columns).transpose())
      .maxCoeff(&at.rows, &at.columns);
  return {static_cast<double>(at.columns - reach_.columns),
          static_cast<double>(at.rows - reach_.rows)};
}

}  // namespace centerburst
