// Least squares in which each small cell has a gain and an offset of its own. Most cells lie on
// no more than two materials, and then this holds whatever their spectra.

#include "pipeline/motion/still_scene.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <array>
#include <cmath>
#include <vector>

#include "pipeline/motion/view_fit.hpp"

namespace centerburst {
namespace {

constexpr Index cell_side = 4;
/// A frame must fit its place better than those so many pixels off, by so many standard errors.
constexpr Index rival_distance = 2;
constexpr double least_lead = 5;

/// Spares the fit of a frame that has hardly any edge in common with the scene.
constexpr double least_edge_score = 0.1;

using Cell = Eigen::Vector<float, cell_side * cell_side>;

Image smoothed(const Image& image) {
  return filter(image, std::array{0.0625F, 0.125F, 0.0625F}, 2);
}

/// Is large at an edge, whichever side is the brighter. The root lets faint edges count.
Image edge_strength(const Image& detail) {
  const Image strength = smoothed(detail.abs().sqrt());
  return strength - finite_mean(strength, 0);
}

/// Less its mean.
Cell cell_at(const Image& image, Index top, Index left) {
  const Cell values = image.block<cell_side, cell_side>(top, left).reshaped<Eigen::RowMajor>();
  return values.array() - values.mean();
}

/// Visits the cells that have so many pixels of the image beside them.
template <class Visit>
void for_each_cell(const Image& image, Index border, const Visit& visit) {
  for (Index top = border; top + cell_side + border <= image.rows(); top += cell_side) {
    for (Index left = border; left + cell_side + border <= image.cols(); left += cell_side)
      visit(top, left);
  }
}

struct CellFit {
  /// Of the misfit, by the shift along x and y.
  Eigen::Vector2d slope;
  Eigen::Matrix2d curvature;
  /// That with one of the two gradients from the frame, to which noise adds little.
  Eigen::Matrix2d shared;
  double misfit;
  double power;
};

std::vector<CellFit> fit_cells(const Image& frame, const Image& view) {
  std::vector<CellFit> fits;
  for_each_cell(frame, 1, [&](Index top, Index left) {
    const auto gradient_of = [&](const Image& image) {
      Eigen::Matrix<float, Cell::SizeAtCompileTime, 2> twice;
      twice.col(0) = cell_at(image, top, left + 1) - cell_at(image, top, left - 1);
      twice.col(1) = cell_at(image, top + 1, left) - cell_at(image, top - 1, left);
      return (twice / 2).eval();
    };
    const Cell seen = cell_at(frame, top, left);
    const Cell known = cell_at(view, top, left);
    const float gain = known.dot(seen) / known.squaredNorm();
    const Cell rest = seen - gain * known;
    auto gradient = (gain * gradient_of(view)).eval();
    // What the gain can make up for says nothing of the shift.
    gradient -= known * (known.transpose() * gradient / known.squaredNorm()).eval();
    const CellFit fit{(gradient.transpose() * rest).cast<double>(),
                      (gradient.transpose() * gradient).cast<double>(),
                      (gradient.transpose() * gradient_of(frame)).cast<double>(),
                      rest.squaredNorm(), seen.squaredNorm()};
    if (std::isfinite(fit.shared.sum() + fit.misfit)) fits.push_back(fit);
  });
  return fits;
}

struct ShiftStep {
  Point length;
  /// Whether there is detail enough in every direction.
  bool is_conclusive;
  double score;
};

/// A cell counts less the worse it fits.
std::optional<ShiftStep> step_towards(const Image& frame, const Image& view) {
  std::vector<CellFit> fits = fit_cells(frame, view);
  if (fits.empty()) return std::nullopt;
  const auto median = fits.begin() + std::ssize(fits) / 2;
  std::ranges::nth_element(fits, median, {}, &CellFit::misfit);
  // Keeps the weights finite where there is no noise.
  const double floor = median->misfit + 0.016 * finite_mean(frame.square(), 0);
  Eigen::Vector2d slope = Eigen::Vector2d::Zero();
  Eigen::Matrix2d curvature = Eigen::Matrix2d::Zero();
  Eigen::Matrix2d shared = curvature;
  Eigen::Matrix2d scatter = curvature;
  double explained = 0;
  for (const CellFit& fit : fits) {
    const double weight = 1 / (fit.misfit + floor);
    slope += weight * fit.slope;
    if (fit.power > 0) explained += 1 - fit.misfit / fit.power;
    curvature += weight * fit.curvature;
    shared += weight * fit.shared;
    scatter += weight * weight * fit.slope * fit.slope.transpose();
  }
  const Eigen::Matrix2d inverse = curvature.inverse();
  const Eigen::Vector2d step = -inverse * slope;
  if (!step.allFinite()) return std::nullopt;
  const Eigen::Vector2d detail = Eigen::SelfAdjointEigenSolver<Eigen::Matrix2d>()
                                     .computeDirect(shared + shared.transpose())
                                     .eigenvalues();
  const double error = std::sqrt((inverse * scatter * inverse).diagonal().maxCoeff());
  return ShiftStep{{step[0], step[1]},
                   detail[0] > least_detail_share * detail[1] && error < largest_place_error,
                   explained / static_cast<double>(fits.size())};
}

/// A gain for each cell explains much of any frame, so chance is judged from places nearby.
bool beats_its_rivals(const Image& frame, const Image& view) {
  std::vector<double> leads;
  for_each_cell(frame, rival_distance, [&](Index top, Index left) {
    const Cell seen = cell_at(frame, top, left);
    const auto explained = [&](Index down, Index right) {
      const Cell known = cell_at(view, top + down, left + right);
      return std::pow(known.dot(seen), 2) / known.squaredNorm() / seen.squaredNorm();
    };
    const Index d = rival_distance;
    const double lead =
        explained(0, 0) -
        (explained(d, d) + explained(d, -d) + explained(-d, d) + explained(-d, -d)) / 4;
    if (std::isfinite(lead)) leads.push_back(lead);
  });
  if (leads.size() < 4) return false;
  const auto all = Eigen::ArrayXd::Map(leads.data(), std::ssize(leads));
  const auto count = static_cast<double>(leads.size());
  // Few cells know their own scatter poorly.
  return all.mean() >
         (least_lead + 20 / count) * std::sqrt((all - all.mean()).square().mean() / (count - 1));
}

}  // namespace

Image StillScene::detail(const Image& frame) {
  const Image once = smoothed(frame);
  return once.block(1, 1, once.rows() - 2, once.cols() - 2) - smoothed(once);
}

LagSearch StillScene::make_search(BackendKind backend, Plane frame) {
  return {backend, {frame.rows - 6, frame.columns - 6}, true};
}

StillScene::StillScene(const Image& frame) : mean_(size_of_image(frame)) { add(frame, 0); }

void StillScene::add(const Image& frame, Point place) {
  mean_.add(frame, {place}, Eigen::ArrayXf::Ones(frame.cols()));
}

void StillScene::aim(LagSearch& search) const { search.set_key(edge_strength(mean_.view({}))); }

bool StillScene::has_contrast_of(const Image& frame, Point place) const {
  const Image view = without_gaps(mean_.view({place}));
  double sum = 0;
  double most = 0;
  for_each_cell(frame, 0, [&](Index top, Index left) {
    const double product = cell_at(frame, top, left).dot(cell_at(view, top, left));
    if (std::isfinite(product)) sum += product, most += std::abs(product);
  });
  return sum > 0.8 * most;
}

std::optional<Point> StillScene::locate(const Image& frame, LagSearch& search) const {
  search.compare(edge_strength(frame));
  const Point start = search.best_shift();
  if (search.score({std::llround(start.imag()), std::llround(start.real())}) < least_edge_score)
    return std::nullopt;
  std::optional<Fix> best = refine(frame, start);
  if (best && has_contrast_of(frame, best->place)) return best->place;
  // Edges that have faded can put the search a pixel off, where one that has turned over fits too.
  for (const double down : {-1, 0, 1}) {
    for (const double right : {-1, 0, 1}) {
      if (down == 0 && right == 0) continue;
      const auto fix = refine(frame, start + Point(right, down));
      if (fix && (!best || fix->score > best->score)) best = fix;
    }
  }
  return best ? std::optional(best->place) : std::nullopt;
}

std::optional<StillScene::Fix> StillScene::refine(const Image& frame, Point place) const {
  for (int count = 0; count < most_fit_steps; ++count) {
    const Image view = mean_.view({place});
    const std::optional<ShiftStep> step = step_towards(frame, view);
    if (!step) break;
    const double length = std::abs(step->length);
    place += step->length * (longest_fit_step / std::max(length, longest_fit_step));
    if (length > settled_fit_step) continue;
    if (step->is_conclusive && beats_its_rivals(frame, view)) return Fix{place, step->score};
    break;
  }
  return std::nullopt;
}

}  // namespace centerburst
