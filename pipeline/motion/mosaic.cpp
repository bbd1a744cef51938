#include "pipeline/motion/mosaic.hpp"

#include <cmath>

namespace centerburst {
namespace {

/// Kept on each side of a frame, for a scene that shakes.
constexpr Index mosaic_border = 4;

/// Column c of row r becomes what lies at c + first + slope r: cubic, or linear beside a gap.
Image slide_rows(const Image& image, Index columns, double first, double slope) {
  Image slid(image.rows(), columns);
  Eigen::ArrayXf padded(columns + 3);
  for (Index row = 0; row < image.rows(); ++row) {
    const double place = first + slope * static_cast<double>(row);
    const Index start = static_cast<Index>(std::floor(place)) - 1;
    const Index from = std::max<Index>(start, 0);
    padded.setConstant(NAN);
    if (const Index count = std::min(start + padded.size(), image.cols()) - from; count > 0)
      padded.segment(from - start, count) = image.row(row).segment(from, count);
    const auto share = static_cast<float>(place - std::floor(place));
    if (share == 0) {
      slid.row(row) = padded.segment(1, columns);
      continue;
    }
    const float before = share * (share - 1) * (2 - share) / 6;
    const float behind = share * (share - 1) * (1 + share) / 6;
    const float* x = padded.data();
    float* result = &slid(row, 0);
    for (Index c = 0; c < columns; ++c) {
      const float bend =
          before * (x[c] - 2 * x[c + 1] + x[c + 2]) + behind * (x[c + 1] - 2 * x[c + 2] + x[c + 3]);
      result[c] = x[c + 1] + share * (x[c + 2] - x[c + 1]) + (std::isnan(bend) ? 0 : bend);
    }
  }
  return slid;
}

Point middle_of(Plane size) {
  return Point(static_cast<double>(size.columns - 1), static_cast<double>(size.rows - 1)) / 2.0;
}

/// Each point p of the result is the image's pose(p). A small turn is two shears.
Image resample(const Image& image, const Pose& pose, Plane size) {
  const Point source = middle_of(size_of_image(image)) + pose.shift;
  const Point middle = middle_of(size);
  const double slope = std::sin(pose.angle);
  const Image along =
      slide_rows(image, size.columns, (source - middle).real() + slope * source.imag(), -slope);
  return slide_rows(along.transpose(), size.rows, (source - middle).imag() - slope * middle.real(),
                    slope)
      .transpose();
}

}  // namespace

Mosaic::Mosaic(Plane frame)
    : frame_(frame),
      mean_(
          Image::Constant(frame.rows + 2 * mosaic_border, frame.columns + 2 * mosaic_border, NAN)),
      weight_(mean_) {}

void Mosaic::move_middle_near(Point ground) {
  const Point way = ground - middle_;
  if (std::abs(way) < mosaic_border) return;
  const Pose step{{std::round(way.real()), std::round(way.imag())}};
  mean_ = resample(mean_, step, size_of_image(mean_));
  weight_ = resample(weight_, step, size_of_image(weight_));
  middle_ += step.shift;
}

void Mosaic::add(const Image& frame, const Pose& pose, const Eigen::ArrayXf& weights) {
  move_middle_near(pose.inverse().shift);
  const Pose into_frame = pose.after({middle_});
  const Image seen = resample(frame, into_frame, size_of_image(mean_));
  const Index first = std::llround(into_frame.shift.real()) - mosaic_border;
  for (Index row = 0; row < seen.rows(); ++row) {
    for (Index column = 0; column < seen.cols(); ++column) {
      const float value = seen(row, column);
      if (std::isnan(value)) continue;
      const float weight = weights[std::clamp<Index>(first + column, 0, weights.size() - 1)];
      float& total = weight_(row, column);
      float& mean = mean_(row, column);
      if (std::isnan(mean)) total = mean = 0;
      total += weight;
      mean += (value - mean) * weight / total;
    }
  }
}

Image Mosaic::view(const Pose& pose) const {
  return resample(mean_, Pose{-middle_}.after(pose.inverse()), frame_);
}

}  // namespace centerburst
