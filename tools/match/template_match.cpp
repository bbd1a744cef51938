// score = sum of (x - mean x)(t - mean t) / (|x - mean x| |t - mean t|), over the template t and
// the part x of the image that it covers.

#include "tools/match/template_match.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "pipeline/fourier.hpp"

namespace centerburst {
namespace {

/// The image goes through in pieces, each about its own mean, which keeps float32's digits.
constexpr Index piece_side = 512;

using Mask = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// About its mean, with the norm 1 unless it is flat.
Image standardised(const Image& image) {
  const auto centred = (image.cast<double>() - image.cast<double>().mean()).eval();
  const double norm = centred.matrix().norm();
  return (centred / (norm > 0 ? norm : 1)).cast<float>();
}

Image score_everywhere(const Image& image, const Image& pattern, BackendKind backend) {
  const Plane window = size_of_image(pattern);
  const auto side = [](Index whole, Index part) {
    return std::min(whole, std::max(piece_side, 2 * part));
  };
  const Plane piece{side(image.rows(), window.rows), side(image.cols(), window.columns)};
  Image products(piece.rows - window.rows + 1, piece.columns - window.columns + 1);
  const auto correlator =
      make_correlator(backend, Correlation::linear(piece, window, {0, 0}, size_of_image(products)));
  correlator->set_reference({pattern.data(), false});

  Image scores(image.rows() - window.rows + 1, image.cols() - window.columns + 1);
  AreaSums sums;
  AreaSums squares;
  const auto score_piece = [&](Index top, Index left) {
    const Image x = standardised(image.block(top, left, piece.rows, piece.columns));
    correlator->run({x.data(), false}, {products.data(), false}, 1, {});
    sums.assign(x);
    squares.assign(x.cast<double>().square());
    scores.block(top, left, products.rows(), products.cols()) = Image::NullaryExpr(
        products.rows(), products.cols(), [&](Eigen::Index row, Eigen::Index column) {
          const double variation =
              squares.over({row, column}, window) -
              std::pow(sums.over({row, column}, window), 2) / static_cast<double>(window.area());
          // Below this the window is flat, as far as the transforms' rounding can tell.
          if (variation < 1e-12) return 0.0F;
          return std::min(products(row, column) / static_cast<float>(std::sqrt(variation)), 1.0F);
        });
  };
  for (Index top = 0; top < scores.rows(); top += products.rows()) {
    for (Index left = 0; left < scores.cols(); left += products.cols())
      score_piece(std::min(top, scores.rows() - products.rows()),
                  std::min(left, scores.cols() - products.cols()));
  }
  return scores;
}

/// Whether the score falls by `fall` all round within `reach`. Along an edge or a line it does not.
bool stands_out(const Image& scores, Plane peak, Plane reach, double fall) {
  const double level = scores(peak.rows, peak.columns) - fall;
  Mask is_seen = Mask::Zero(2 * reach.rows + 1, 2 * reach.columns + 1);
  for (std::vector<Plane> open{{0, 0}}; !open.empty();) {
    const auto [down, right] = open.back();
    open.pop_back();
    const Index row = peak.rows + down;
    const Index column = peak.columns + right;
    if (row < 0 || row >= scores.rows() || column < 0 || column >= scores.cols() ||
        scores(row, column) < level ||
        std::exchange(is_seen(down + reach.rows, right + reach.columns), true))
      continue;
    if (std::abs(down) == reach.rows || std::abs(right) == reach.columns) return false;
    for (Index step = 0; step < 9; ++step)
      open.push_back({down + step / 3 - 1, right + step % 3 - 1});
  }
  return true;
}

}  // namespace

double default_match_threshold(Plane image, Plane pattern) {
  const double deviations = std::sqrt(2 * std::log(static_cast<double>(image.area()))) + 1.5;
  const auto freedom = static_cast<double>(std::max<Index>(pattern.area() - 3, 1));
  return std::max(0.6, std::tanh(deviations / std::sqrt(freedom)));
}

std::vector<Occurrence> find_occurrences(Image image, Image pattern, double threshold,
                                         BackendKind backend) {
  fill_gaps(image, finite_mean(image, 0));
  fill_gaps(pattern, finite_mean(pattern, 0));
  if (pattern.maxCoeff() == pattern.minCoeff())
    fail(ErrorKind::input,
         "the template is flat, so nothing can resemble it. Check it and the band.");
  const Image scores = score_everywhere(image, standardised(pattern), backend);

  std::vector<Occurrence> peaks;
  for (Index row = 0; row < scores.rows(); ++row) {
    for (Index column = 0; column < scores.cols(); ++column) {
      const float score = scores(row, column);
      if (score >= threshold && score == surroundings(scores, {row, column}, {1, 1}).maxCoeff())
        peaks.push_back({{row, column}, score});
    }
  }
  std::ranges::stable_sort(peaks, std::greater(), &Occurrence::score);

  const auto [rows, columns] = size_of_image(pattern);
  const Plane half{std::max<Index>(rows / 2, 2), std::max<Index>(columns / 2, 2)};
  std::vector<Occurrence> found;
  // Corners from which the template would cover more than a fifth of a better occurrence.
  Mask is_taken = Mask::Zero(scores.rows(), scores.cols());
  for (const Occurrence& peak : peaks) {
    const Plane at = peak.corner;
    if (is_taken(at.rows, at.columns) || !stands_out(scores, at, half, threshold / 2)) continue;
    found.push_back(peak);
    for (Index down = 0; down < rows; ++down) {
      const Index right = columns - rows * columns / (5 * (rows - down)) - 1;
      if (right >= 0) surroundings(is_taken, at, {down, right}) = true;
    }
  }
  return found;
}

}  // namespace centerburst
