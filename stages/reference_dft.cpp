#include "stages/reference_dft.hpp"

#include <bit>
#include <complex>
#include <numbers>
#include <unsupported/Eigen/FFT>

namespace centerburst {
namespace {

using Complex = std::complex<double>;

/// Eigen takes time in proportion to each prime factor, so large ones go through Bluestein.
bool has_small_factors(Index length) {
  for (Index factor = 2; factor <= 31; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

Index convolution_length(Index length) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(2 * length - 1)));
}

}  // namespace

struct ReferenceDft::Tables {
  Eigen::FFT<double> fft{{}, Eigen::FFT<double>::HalfSpectrum};
  /// exp(-i pi n^2 / M)
  Eigen::ArrayXcd chirp;
  Eigen::ArrayXcd kernel_spectrum;

  Eigen::ArrayXcd forward(const Eigen::ArrayXcd& values) {
    Eigen::ArrayXcd spectrum(values.size());
    fft.fwd(spectrum.data(), values.data(), values.size());
    return spectrum;
  }

  void prepare_bluestein(Index length) {
    Eigen::ArrayXcd kernel = Eigen::ArrayXcd::Zero(convolution_length(length));
    chirp.resize(length);
    for (Index n = 0; n < length; ++n) {
      const auto half_turns =
          static_cast<double>(n * n % (2 * length)) / static_cast<double>(length);
      chirp[n] = std::polar(1.0, -std::numbers::pi * half_turns);
      kernel[n] = kernel[(kernel.size() - n) % kernel.size()] = std::conj(chirp[n]);
    }
    kernel_spectrum = forward(kernel);
  }

  /// As kn = (k^2 + n^2 - (k - n)^2) / 2, the transform is a convolution with a chirp.
  template <class Array>
  Eigen::ArrayXcd bluestein(const Array& x, Index bins) {
    if (chirp.size() != x.size()) prepare_bluestein(x.size());
    Eigen::ArrayXcd work = Eigen::ArrayXcd::Zero(kernel_spectrum.size());
    work.head(x.size()) = x * chirp;
    work = (forward(work) * kernel_spectrum).conjugate();
    return forward(work).head(bins).conjugate() * chirp.head(bins) /
           static_cast<double>(work.size());
  }
};

ReferenceDft::ReferenceDft() : tables_(std::make_unique<Tables>()) {}
ReferenceDft::~ReferenceDft() = default;

Eigen::ArrayXcd ReferenceDft::operator()(const Eigen::ArrayXd& x) {
  if (!has_small_factors(x.size())) return tables_->bluestein(x, x.size() / 2 + 1);
  Eigen::ArrayXcd spectrum(x.size() / 2 + 1);
  tables_->fft.fwd(spectrum.data(), x.data(), x.size());
  return spectrum;
}

Eigen::ArrayXcd ReferenceDft::of_complex(const Eigen::ArrayXcd& x) {
  return has_small_factors(x.size()) ? tables_->forward(x) : tables_->bluestein(x, x.size());
}

Index ReferenceDft::complex_bytes(Index length) {
  return bytes(length) + 2 * length * size_of<Complex>;
}

Index ReferenceDft::bytes(Index length) {
  if (!has_small_factors(length))
    return size_of<Complex> * (4 * convolution_length(length) + 2 * length);
  return size_of<Complex> * (length % 4 == 0 ? 3 * length / 2 : 3 * length);
}

}  // namespace centerburst
