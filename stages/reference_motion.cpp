#include "stages/reference_motion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace centerburst {
namespace {

/// Bounds the readings that wait to be read.
constexpr Index most_waiting_samples = 128;

double unit_step(Index /*reading*/) { return 1; }

}  // namespace

ReferenceAxis ReferenceAxis::of_detector(InterpolationKind kind, Index length) {
  return {kind, length, [length](Index i) { return i < 0 || i >= length - 1 ? 0.0 : 1.0; }};
}

ReferenceAxis ReferenceAxis::of_frames(InterpolationKind kind, Index length,
                                       std::function<double(Index)> step) {
  return {kind, length, [length, inside = std::move(step)](Index i) {
            return inside(std::clamp<Index>(i, 0, length - 2));
          }};
}

ReferenceAxis::Curvature ReferenceAxis::curvature(Index own,
                                                  const std::function<double(Index)>& step) {
  const double least = (step(own - 1) + step(own)) / 8;
  Index first = own;
  Index last = own;
  while (least > 0 && first > own - tap_margin && step(first - 1) >= least) --first;
  while (least > 0 && last < own + tap_margin && step(last) >= least) ++last;
  if (first == own || last == own) return {own, Eigen::VectorXd::Zero(1)};

  // Row i says that the slope is continuous at reading i. At both ends the curvature is 0.
  constexpr int most = 2 * tap_margin + 1;
  const Index count = last - first + 1;
  Eigen::Matrix<double, most, most> sides = Eigen::Matrix<double, most, most>::Zero();
  Eigen::Array<double, most, 1> uppers = Eigen::Array<double, most, 1>::Zero();
  for (Index i = 1; i + 1 < count; ++i) {
    const double before = step(first + i - 1);
    const double after = step(first + i);
    sides.col(i).segment<3>(i - 1) << 6 / before, -6 / before - 6 / after, 6 / after;
    const double pivot = 2 * (before + after) - before * uppers[i - 1];
    uppers[i] = after / pivot;
    sides.col(i) = (sides.col(i) - before * sides.col(i - 1)) / pivot;
  }
  for (Index i = count - 2; i >= own - first; --i) sides.col(i) -= uppers[i] * sides.col(i + 1);
  return {first, sides.col(own - first).head(count)};
}

const ReferenceAxis::Curvature& ReferenceAxis::known_curvature(Index own) {
  const auto known = curvatures_.find(own);
  return known != curvatures_.end() ? known->second : curvatures_[own] = curvature(own, step_);
}

ReadingWeights ReferenceAxis::spline(Index index, double share, double step, const Curvature& start,
                                     const Curvature& end) {
  ReadingWeights found{std::min(start.first, end.first)};
  found.weights.setZero(
      std::max(start.first + start.weights.size(), end.first + end.weights.size()) - found.first);
  const auto add = [&](Index own, double part, const Curvature& there) {
    found.weights[own - found.first] += part;
    found.weights.segment(there.first - found.first, there.weights.size()) +=
        (part * part * part - part) * step * step / 6 * there.weights.array();
  };
  add(index, 1 - share, start);
  add(index + 1, share, end);
  return found;
}

ReadingWeights ReferenceAxis::between(Index index, double share) {
  if (share == 0) return {index, Eigen::Array<double, 1, 1>(1)};
  if (kind_ == InterpolationKind::linear) return {index, Eigen::Array2d(1 - share, share)};
  ReadingWeights found =
      spline(index, share, step_(index), known_curvature(index), known_curvature(index + 1));
  constexpr int taps = 2 * tap_margin + 2;
  if (kind_ == InterpolationKind::sinc && found.weights.size() == taps) {
    static const std::array even{curvature(0, unit_step), curvature(1, unit_step)};
    const Eigen::Array<double, taps, 1> t =
        Eigen::Array<double, taps, 1>::LinSpaced(-tap_margin, tap_margin + 1) - share;
    const Eigen::Array<double, taps, 1> sinc =
        (t == 0).select(std::numbers::pi, (std::numbers::pi * t).sin() / t) *
        (1 - (t / (tap_margin + 1)).square()).cube();
    found.weights += sinc / sinc.sum() - spline(0, share, 1, even[0], even[1]).weights;
  }
  // The ends stand for what lies beyond them.
  const Index before = std::max<Index>(-found.first, 0);
  const Index beyond = std::max<Index>(found.first + found.weights.size() - length_, 0);
  ReadingWeights inside{found.first + before,
                        found.weights.segment(before, found.weights.size() - before - beyond)};
  inside.weights.head<1>() += found.weights.head(before).sum();
  inside.weights.tail<1>() += found.weights.tail(beyond).sum();
  return inside;
}

ReadingWeights ReferenceAxis::on_detector(double position) {
  const auto last = static_cast<double>(length_ - 1);
  if (position < -0.5 || position > last + 0.5) return {};
  const double inside = std::clamp(position, 0.0, last);
  return between(static_cast<Index>(inside), inside - std::floor(inside));
}

ReadingSum::ReadingSum(const Upstream& upstream, const Shape& position, FrameView::Roles axes,
                       Index samples, Index parts)
    : upstream_(upstream),
      axes_(axes),
      pixel_{upstream.context, position, Values::Zero(samples, parts)} {}

Index ReadingSum::bytes(Index samples, InterpolationKind kind) {
  const Index taps = 2 * margin_of(kind) + 2;
  return (samples * (2 + taps) + std::min(samples, most_waiting_samples) * taps * taps) *
         size_of<double>;
}

void ReadingSum::add(Index sample, Index along, Index across, double weight) {
  if (sample >= first_waiting_ + most_waiting_samples) {
    take_all();
    first_waiting_ = sample;
  }
  const Place place = static_cast<Place>(along) << 32 | static_cast<Place>(across);
  Run& run = runs_[place];
  if (run.first + std::ssize(run.weights) != sample) {
    take(place, run);
    run.first = sample;
  }
  run.weights.push_back(weight);
}

void ReadingSum::take(Place place, Run& run) {
  const Index count = std::ssize(run.weights);
  if (count > 0 && !is_lost()) {
    Shape position = pixel_.position;
    position[axes_.along] = static_cast<Index>(place >> 32);
    if (axes_.across >= 0) position[axes_.across] = static_cast<std::uint32_t>(place);
    const ReferencePixel read = upstream_.readings(position, {run.first, run.first + count - 1});
    pixel_.flags |= read.flags;
    pixel_.x.middleRows(run.first, count) +=
        read.x.colwise() * Eigen::ArrayXd::Map(run.weights.data(), count);
  }
  run.weights.clear();
}

void ReadingSum::take_all() {
  for (auto& [place, run] : runs_) take(place, run);
  runs_.clear();
}

ReferencePixel ReadingSum::finish(std::uint32_t flags) {
  take_all();
  Values& x = pixel_.x;
  pixel_.flags |= flags;
  if (is_lost() || !(x.abs() <= FLT_MAX).all()) {
    pixel_.flags = flag::not_finite;
  } else if (((x.rowwise() - x.row(0)).abs() <= op::Load::rounding_share * x.abs().maxCoeff())
                 .all()) {
    pixel_.flags |= flag::constant;
  }
  if (!pixel_.is_usable()) x.setZero();
  return std::move(pixel_);
}

}  // namespace centerburst
