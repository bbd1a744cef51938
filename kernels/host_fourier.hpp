#pragma once

// The correlation engine in host memory, over a backend's transform of one line. A Line has
//
//   Complex                    the type that it computes in
//   operator()(Complex* line)  the forward transform, in place; it may read `line_slack` further

#include <algorithm>
#include <deque>
#include <vector>

#include "kernels/fourier.hpp"

namespace centerburst {

inline constexpr Index line_slack = 16;

/// An array, and its forward transform over all axes.
template <class Line>
class HostArrayTransform {
 public:
  using Complex = typename Line::Complex;

  /// `arguments` go to each Line after its length.
  template <class... Arguments>
  explicit HostArrayTransform(const Shape& shape, const Arguments&... arguments)
      : shape_(shape), values_(volume(shape) + line_slack) {
    Index strided = 0;
    for (Index axis = 0, stride = size(); axis < std::ssize(shape); ++axis) {
      stride /= shape[axis];
      lines_.emplace_back(shape[axis], arguments...);
      if (stride > 1) strided = std::max(strided, std::min(stride, bundle) * shape[axis]);
    }
    gathered_.resize(strided + line_slack);
  }

  [[nodiscard]] Index size() const { return std::ssize(values_) - line_slack; }
  Complex* data() { return values_.data(); }

  void forward() {
    for (Index axis = 0, stride = size(); axis < std::ssize(shape_); ++axis) {
      const Index length = shape_[axis];
      stride /= length;
      for (Index start = 0; length > 1 && start < size(); start += length * stride) {
        if (stride == 1) {
          lines_[axis](&values_[start]);
        } else {
          transform_columns(lines_[axis], &values_[start], length, stride);
        }
      }
    }
  }

 private:
  /// Neighbouring columns that fill a cache line.
  static constexpr Index bundle = 8;

  void transform_columns(Line& line, Complex* block, Index length, Index columns) {
    for (Index first = 0; first < columns; first += bundle) {
      const Index count = std::min(bundle, columns - first);
      for (Index i = 0; i < length; ++i) {
        for (Index j = 0; j < count; ++j)
          gathered_[j * length + i] = block[i * columns + first + j];
      }
      for (Index j = 0; j < count; ++j) line(&gathered_[j * length]);
      for (Index i = 0; i < length; ++i) {
        for (Index j = 0; j < count; ++j)
          block[i * columns + first + j] = gathered_[j * length + i];
      }
    }
  }

  Shape shape_;
  std::vector<Complex> values_;
  std::vector<Complex> gathered_;
  std::deque<Line> lines_;
};

/// conj(a) b, without the care for infinities that keeps std::complex from being vectorised.
template <class Real>
std::complex<Real> conjugate_times(std::complex<Real> a, std::complex<Real> b) {
  return {a.real() * b.real() + a.imag() * b.imag(), a.real() * b.imag() - a.imag() * b.real()};
}

// Both classes take the inverse transform as the forward one between two conjugations.

template <class Line>
class HostTransformer final : public Transformer {
 public:
  template <class... Arguments>
  explicit HostTransformer(const Shape& shape, const Arguments&... arguments)
      : array_(shape, arguments...) {}

  void run(const float* input, float* output, Index count, Direction direction,
           Residence /*residence*/) override {
    using Real = typename Line::Complex::value_type;
    const Index size = array_.size();
    const Real sign = direction == Direction::forward ? 1 : -1;
    const Real scale = direction == Direction::forward ? 1 : 1 / static_cast<Real>(size);
    auto* values = array_.data();
    for (; count > 0; --count, input += 2 * size, output += 2 * size) {
      for (Index i = 0; i < size; ++i) values[i] = {input[2 * i], sign * input[2 * i + 1]};
      array_.forward();
      for (Index i = 0; i < size; ++i) {
        output[2 * i] = static_cast<float>(scale * values[i].real());
        output[2 * i + 1] = static_cast<float>(sign * scale * values[i].imag());
      }
    }
  }

 private:
  HostArrayTransform<Line> array_;
};

template <class Line>
class HostCorrelator final : public Correlator {
 public:
  template <class... Arguments>
  explicit HostCorrelator(const Correlation& sizes, const Arguments&... arguments)
      : sizes_(sizes),
        array_({sizes.period.rows, sizes.period.columns}, arguments...),
        filter_(array_.size()) {}

  void set_reference(Images<const float> reference) override {
    transform(reference, sizes_.reference);
    const auto points = static_cast<typename Complex::value_type>(array_.size());
    for (Index k = 0; k < array_.size(); ++k) filter_[k] = array_.data()[k] / points;
  }

  void run(Images<const float> input, Images<float> output, Index count,
           Residence /*residence*/) override {
    Complex* values = array_.data();
    for (Index i = 0; i < count; ++i) {
      transform(input.skip(i, sizes_.input), sizes_.input);
      for (Index k = 0; k < std::ssize(filter_); ++k)
        values[k] = conjugate_times(values[k], filter_[k]);
      array_.forward();
      write_lags(output.skip(i, sizes_.lags));
    }
  }

 private:
  using Complex = typename Line::Complex;

  void transform(Images<const float> image, Plane size) {
    std::fill_n(array_.data(), array_.size(), Complex());
    for (Index row = 0; row < size.rows; ++row) {
      const float* from = image.values + row * size.columns * image.parts();
      Complex* to = array_.data() + row * sizes_.period.columns;
      for (Index i = 0; i < size.columns; ++i)
        to[i] = image.is_complex ? Complex(from[2 * i], from[2 * i + 1]) : Complex(from[i]);
    }
    array_.forward();
  }

  void write_lags(Images<float> image) {
    const auto [rows, columns] = sizes_.period;
    for (Index row = 0; row < sizes_.lags.rows; ++row) {
      const Complex* from = array_.data() + (row + sizes_.first_lag.rows + rows) % rows * columns;
      Index column = (sizes_.first_lag.columns + columns) % columns;
      for (Index i = 0; i < sizes_.lags.columns; ++i) {
        *image.values++ = static_cast<float>(from[column].real());
        if (image.is_complex) *image.values++ = -static_cast<float>(from[column].imag());
        if (++column == columns) column = 0;
      }
    }
  }

  Correlation sizes_;
  HostArrayTransform<Line> array_;
  /// The reference's transform, over the number of points.
  std::vector<Complex> filter_;
};

}  // namespace centerburst
