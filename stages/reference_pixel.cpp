#include "stages/reference_pixel.hpp"

#include <algorithm>
#include <limits>

#include "stages/reference_arrays.hpp"

namespace centerburst {
namespace {

constexpr double largest_float = std::numeric_limits<float>::max();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

}  // namespace

Eigen::ArrayXcd as_complex(const Values& values) {
  Eigen::ArrayXcd numbers = Eigen::ArrayXcd::Zero(values.rows());
  numbers.real() = values.col(0);
  if (values.cols() == 2) numbers.imag() = values.col(1);
  return numbers;
}

Values from_complex(const Eigen::ArrayXcd& numbers) {
  auto values = fresh_array<Values>(numbers.size(), 2);
  values.col(0) = numbers.real();
  values.col(1) = numbers.imag();
  return values;
}

bool is_constant(const Values& values) {
  return std::all_of(values.colwise().begin(), values.colwise().end(),
                     [](const auto& part) { return (part == part[0]).all(); });
}

ReferencePixel Upstream::operator()(const Shape& position) const { return evaluate(position, {}); }

ReferencePixel Upstream::readings(const Shape& position, IndexRange samples) const {
  return evaluate(position, samples);
}

ReferencePixel PixelStage::evaluate(const Shape& position, const Upstream& upstream) const {
  ReferencePixel pixel = upstream(position);
  apply(pixel);
  return pixel;
}

Values ReferencePixel::table_along_opd(TableSlot slot) const {
  const Values row = table(slot);
  return row.replicate(x.rows() / row.rows(), x.cols());
}

void ReferencePixel::replace_samples(const Values& samples) {
  if (!is_usable()) return;
  if ((samples.abs() <= largest_float).all()) {
    x = samples;
  } else {
    x.setZero();
    flags |= flag::not_finite;
  }
}

void ReferencePixel::note_resampling() {
  resampling_error = 4e-6 * (x.colwise().maxCoeff() - x.colwise().minCoeff()).maxCoeff();
}

void ReferencePixel::set_sensitivity(double norm) {
  sensitivity = fresh_array<Eigen::ArrayXd>(x.rows());
  sensitivity.setConstant(norm);
  nan_distance = fresh_array<Eigen::ArrayXd>(x.rows());
  nan_distance.setConstant(std::numeric_limits<double>::infinity());
}

void ReferencePixel::show_loss() {
  if (is_lost()) x.setConstant(not_a_number);
}

void ReferencePixel::void_overflow() { x = (x.abs() <= largest_float).select(x, not_a_number); }

void PixelMean::add(const ReferencePixel& pixel) {
  rounding_ = std::max(rounding_, pixel.rounding);
  if (++count_ == 1) {
    mean_ = pixel.x;
    squared_deviations_ = 0 * pixel.x;
    sensitivity_sum_ = pixel.sensitivity;
    nan_distance_ = pixel.nan_distance;
    return;
  }
  // Welford's update.
  const Values step = pixel.x - mean_;
  mean_ += step / static_cast<double>(count_);
  squared_deviations_ += step * (pixel.x - mean_);
  sensitivity_sum_ += pixel.sensitivity;
  nan_distance_ = nan_distance_.min(pixel.nan_distance);
}

void PixelMean::store_mean(ReferencePixel& pixel) const {
  pixel.x = mean_;
  pixel.sensitivity = sensitivity_sum_ / static_cast<double>(count_);
  pixel.nan_distance = nan_distance_;
  pixel.rounding = rounding_;
}

}  // namespace centerburst
