// Tilted or curved fringes: each sample of a ground point lies at the OPD of the row and column at
// which it was read. docs/motion.md has the formula that takes them to even steps.

#include "stages/resample_fringes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stages/reference_motion.hpp"
#include "stages/reference_track.hpp"
#include "stages/warnings.hpp"

namespace centerburst {
namespace {

using Straighten = op::StraightenFringes;

/// Lagrange's weights for rising positions, from the neighbours alone.
Eigen::ArrayXd barycentric_weights(const Eigen::ArrayXd& positions) {
  const Index count = positions.size();
  const double mean_step = (positions[count - 1] - positions[0]) / static_cast<double>(count - 1);
  Eigen::ArrayXd weights(count);
  for (Index k = 0; k < count; ++k) {
    weights[k] = k % 2 == 0 ? 1 : -1;
    for (Index m = std::max<Index>(k - Straighten::factor_reach, 0);
         m < std::min(k + Straighten::factor_reach, count); ++m) {
      if (m == k) continue;
      const auto apart = static_cast<double>(m - k);
      const double taper = std::pow(1 - std::pow(apart / Straighten::factor_reach, 2), 2);
      weights[k] /= std::lerp(1.0, (positions[m] - positions[k]) / (apart * mean_step), taper);
    }
  }
  return weights;
}

/// From rising positions to 0, 1, ...
Values onto_even_steps(const Eigen::ArrayXd& positions, const Values& values) {
  const Index count = positions.size();
  const Eigen::ArrayXd barycentric = barycentric_weights(positions);
  Values result(count, values.cols());
  for (Index j = 0; j < count; ++j) {
    const auto wanted = static_cast<double>(j);
    const Index above =
        std::upper_bound(positions.begin() + 1, positions.end() - 1, wanted) - positions.begin();
    const Index side = std::min({Index{Straighten::reach}, above, count - above});
    const Eigen::ArrayXd distances = wanted - positions.segment(above - side, 2 * side);
    if (Index nearest = 0; distances.abs().minCoeff(&nearest) < 1e-12) {
      result.row(j) = values.row(above - side + nearest);
      continue;
    }
    const double step =
        (distances[0] - distances[2 * side - 1]) / static_cast<double>(2 * side - 1);
    Eigen::ArrayXd weights = barycentric.segment(above - side, 2 * side) / distances;
    for (Index i = 0; i < std::min<Index>(Straighten::window_power, side - 1); ++i)
      weights *= (1 - (distances / (static_cast<double>(side) * step)).square()).max(0);
    result.row(j) =
        (values.middleRows(above - side, 2 * side).colwise() * weights).colwise().sum() /
        weights.sum();
  }
  return result;
}

class ResampleFringes final : public PixelStage {
 public:
  ResampleFringes(const Signal& signal, TableSlot path_numbers, StageContext& context)
      : paths_(signal.paths),
        path_numbers_(path_numbers),
        descends_(paths_->positions[0].back() < paths_->positions[0].front()),
        positions_(context.once(
            [&] {
              context.reserve(paths_->count() * paths_->samples * size_of<double>);
              std::vector<double> all;
              all.reserve(paths_->count() * paths_->samples);
              for (const auto& path : paths_->positions)
                all.insert(all.end(), path.begin(), path.end());
              return all;
            },
            paths_.get())) {
    if (!signal.route || !signal.route->flight.detector.row_axis) return;
    route_ = signal.route;
    const Index axis = route_->flight.detector.frame_axis;
    Shape lines(signal.pixels.size(), 1);
    lines[axis] = signal.pixels[axis];
    line_numbers_ = context.computed_map(
        lines, [axis](const Shape& pixel) { return static_cast<double>(pixel[axis]); });
  }

  void apply(ReferencePixel& pixel) const override {
    if (!pixel.is_usable()) return;
    Eigen::ArrayXd positions =
        route_ ? positions_on_track(pixel.position)
               : Eigen::ArrayXd::Map(paths_->positions[pixel.path_number(path_numbers_)].data(),
                                     paths_->samples);
    pixel.note_resampling();
    if (descends_) {
      positions.reverseInPlace();
      pixel.x.colwise().reverseInPlace();
    }
    const Index steps = positions.size() - 1;
    const bool is_spread =
        (positions.tail(steps) - positions.head(steps) >= Straighten::least_step).all();
    pixel.replace_samples(is_spread ? onto_even_steps(positions, pixel.x) : NAN * pixel.x);
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(Straighten{route_ ? FlightPath(route_->flight) : FlightPath(),
                                *positions_,
                                {{path_numbers_}},
                                {{line_numbers_}},
                                static_cast<int>(paths_->samples),
                                descends_});
  }

  [[nodiscard]] Index reference_bytes() const override {
    return 6 * paths_->samples * size_of<double> +
           (route_ ? ReadingSum::bytes(paths_->samples, route_->flight.interpolation) : 0);
  }

  [[nodiscard]] std::optional<std::string> warning(Index /*zpd*/) const override {
    std::vector<std::string> found = paths_->warnings;
    if (auto warning = warn_of_tilt()) found.push_back(std::move(*warning));
    return as_one_warning(found);
  }

 private:
  /// Tilted fringes also run across the rows, where only the interpolation can follow them.
  [[nodiscard]] std::optional<std::string> warn_of_tilt() const {
    if (!route_) return std::nullopt;
    const Index samples = paths_->samples;
    const auto all = Eigen::ArrayXd::Map(positions_->data(), std::ssize(*positions_));
    const double column = std::abs(all[samples - 1] - all[0]) / static_cast<double>(samples - 1);
    const double tilt =
        (all.tail(all.size() - samples) - all.head(all.size() - samples)).abs().maxCoeff() / column;
    // Beyond these, fringes of three columns each are off by about 0.5%.
    const double steepest = route_->flight.interpolation == InterpolationKind::linear ? 0.1 : 0.5;
    if (tilt <= steepest) return std::nullopt;
    return fmt::format(
        "the fringes are tilted by up to {:.2f} columns a row, and the ground moves between the "
        "rows. Above {}, "
        "the interpolation weakens narrow fringes, and so the high wavenumbers. Turn the detector "
        "to the fringes{}.",
        tilt, steepest,
        route_->flight.interpolation == InterpolationKind::sinc
            ? ""
            : ", or try interpolation: sinc in assemble");
  }

  [[nodiscard]] Eigen::ArrayXd positions_on_track(const Shape& position) const {
    const ReferenceTrack track(*route_, position);
    auto in_time =
        ReferenceAxis::of_frames(route_->flight.interpolation, std::ssize(route_->reached),
                                 [&](Index frame) { return track.step(frame); });
    const auto last_row = static_cast<double>(paths_->count() - 1);
    Eigen::ArrayXd positions = Eigen::ArrayXd::Zero(paths_->samples);
    for (Index column = 0; column < positions.size(); ++column) {
      const auto moment = track.moment(column);
      const ReadingWeights seen =
          moment ? in_time.between(moment->frame, moment->share) : ReadingWeights{};
      for (Index i = 0; i < seen.weights.size(); ++i) {
        const double row = std::clamp(track.row(column, seen.first + i), 0.0, last_row);
        positions[column] +=
            seen.weights[i] *
            std::lerp(paths_->positions[static_cast<Index>(row)][column],
                      paths_->positions[static_cast<Index>(std::ceil(row))][column],
                      row - std::floor(row));
      }
    }
    return positions;
  }

  std::shared_ptr<const Paths> paths_;
  TableSlot path_numbers_;
  bool descends_;
  /// Path after path.
  Constants<double> positions_;
  /// Both are set if the rows move.
  std::shared_ptr<const Route> route_;
  TableSlot line_numbers_ = no_table;
};

}  // namespace

std::unique_ptr<Stage> make_resample_fringes(const Signal& signal, TableSlot path_numbers,
                                             StageContext& context) {
  return std::make_unique<ResampleFringes>(signal, path_numbers, context);
}

}  // namespace centerburst
