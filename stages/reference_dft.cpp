#include "stages/reference_dft.hpp"

#include <bit>
#include <complex>
#include <optional>

#include "stages/reference_arrays.hpp"
#include "stages/reference_fft.hpp"

namespace centerburst {
namespace {

using Complex = std::complex<double>;

Index convolution_length(Index length) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(2 * length - 1)));
}

Index complex_call_bytes(Index length) {
  const Index work = ReferenceFft::can_take(length) ? 0 : 2 * convolution_length(length);
  return (length + work) * size_of<Complex>;
}

Index complex_table_bytes(Index length) {
  if (ReferenceFft::can_take(length)) return ReferenceFft::bytes(length);
  const Index padded = convolution_length(length);
  return (padded + length) * size_of<Complex> + ReferenceFft::bytes(padded);
}

}  // namespace

struct ReferenceDft::Tables {
  std::optional<ReferenceFft> fft;
  /// exp(-i pi n^2 / M)
  Eigen::ArrayXcd chirp;
  Eigen::ArrayXcd kernel_spectrum;

  void transform(const Complex* values, Complex* bins, Index length) {
    if (!ReferenceFft::can_take(length)) return bluestein(values, bins, length);
    if (!fft || fft->length() != length) fft.emplace(length);
    (*fft)(values, bins);
  }

  void prepare_bluestein(Index length) {
    const Index padded = convolution_length(length);
    const RootsOfUnity roots(static_cast<double>(2 * length), 2 * length - 1);
    auto kernel = fresh_array<Eigen::ArrayXcd>(padded);
    kernel.setZero();
    chirp = fresh_array<Eigen::ArrayXcd>(length);
    for (Index n = 0; n < length; ++n) {
      chirp[n] = roots[n * n % (2 * length)];
      kernel[n] = kernel[(padded - n) % padded] = std::conj(chirp[n]);
    }
    kernel_spectrum = fresh_array<Eigen::ArrayXcd>(padded);
    transform(kernel.data(), kernel_spectrum.data(), padded);
  }

  /// As kn = (k^2 + n^2 - (k - n)^2) / 2, the transform is a convolution with a chirp.
  void bluestein(const Complex* values, Complex* bins, Index length) {
    if (chirp.size() != length) prepare_bluestein(length);
    const Index padded = kernel_spectrum.size();
    auto work = fresh_array<Eigen::ArrayXcd>(padded);
    auto spectrum = fresh_array<Eigen::ArrayXcd>(padded);
    work.head(length) = Eigen::ArrayXcd::Map(values, length) * chirp;
    work.tail(padded - length).setZero();
    transform(work.data(), spectrum.data(), padded);
    spectrum = (spectrum * kernel_spectrum).conjugate();
    transform(spectrum.data(), work.data(), padded);
    Eigen::ArrayXcd::Map(bins, length) =
        work.head(length).conjugate() * chirp / static_cast<double>(padded);
  }
};

ReferenceDft::ReferenceDft() : tables_(std::make_unique<Tables>()) {}
ReferenceDft::~ReferenceDft() = default;

Eigen::ArrayXcd ReferenceDft::operator()(const Eigen::ArrayXd& x) {
  const Index half = x.size() / 2;
  if (x.size() % 2 != 0) return of_complex(x.cast<Complex>()).head(half + 1);

  // The even and the odd samples are the two parts of one transform Z of half the length.
  auto bins = fresh_array<Eigen::ArrayXcd>(half + 1);
  tables_->transform(reinterpret_cast<const Complex*>(x.data()), bins.data(), half);
  bins[half] = bins[0];
  const RootsOfUnity roots(static_cast<double>(x.size()), half / 2);
  for (Index k = 0; k <= half / 2; ++k) {
    const Complex mirrored = std::conj(bins[half - k]);
    const Complex even = 0.5 * (bins[k] + mirrored);
    const Complex odd = times(times(bins[k] - mirrored, {0, -0.5}), roots[k]);
    bins[k] = even + odd;
    bins[half - k] = std::conj(even - odd);
  }
  return bins;
}

Eigen::ArrayXcd ReferenceDft::of_complex(const Eigen::ArrayXcd& x) {
  auto bins = fresh_array<Eigen::ArrayXcd>(x.size());
  tables_->transform(x.data(), bins.data(), x.size());
  return bins;
}

Index ReferenceDft::call_bytes(Index length) {
  if (length % 2 == 0) return complex_call_bytes(length / 2);
  return (length + length / 2) * size_of<Complex> + complex_call_bytes(length);
}

Index ReferenceDft::table_bytes(Index length) {
  return complex_table_bytes(length % 2 == 0 ? length / 2 : length);
}

Index ReferenceDft::complex_bytes(Index length) {
  return complex_call_bytes(length) + complex_table_bytes(length);
}

}  // namespace centerburst
