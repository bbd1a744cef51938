#include "kernels/cpu/cpu_fourier.hpp"

#include "kernels/cpu/complex_fft.hpp"
#include "kernels/host_fourier.hpp"

namespace centerburst::cpu {
namespace {

bool suits_vectors(Index length, int lanes) {
  return length % lanes == 0 && ComplexFft::supports(length / lanes);
}

/// The complex transform of any length: directly, or else as Bluestein's convolution with a chirp.
class SimdLine {
 public:
  using Complex = std::complex<float>;

  SimdLine(Index length, const SimdKernels& kernels)
      : kernels_(kernels),
        vectors_(suits_vectors(length, kernels.lanes)
                     ? length / kernels.lanes
                     : ComplexFft::fast_vectors(2 * length - 1, kernels.lanes)),
        fft_(vectors_, kernels.lanes),
        spectrum_(ComplexFft::buffer_floats(vectors_, kernels.lanes)) {
    if (suits_vectors(length, kernels.lanes)) return;
    const Index points = vectors_ * kernels.lanes;
    work_.resize(points + line_slack);
    for (Index n = 0; n < length; ++n) {
      conjugate_chirp_.push_back(std::conj(unit_root(n * n, 2 * length)));
      work_[n] = work_[(points - n) % points] = conjugate_chirp_[n] / static_cast<float>(points);
    }
    transform(work_.data());
    for (Index k = 0; k < points; ++k) conjugate_kernel_.push_back(std::conj(work_[k]));
  }

  void operator()(Complex* line) {
    if (work_.empty()) return transform(line);
    const Index length = std::ssize(conjugate_chirp_);
    for (Index n = 0; n < length; ++n) work_[n] = conjugate_times(conjugate_chirp_[n], line[n]);
    std::fill(work_.begin() + length, work_.end(), Complex());
    transform(work_.data());
    for (std::size_t k = 0; k < conjugate_kernel_.size(); ++k)
      work_[k] = conjugate_times(work_[k], conjugate_kernel_[k]);
    transform(work_.data());
    for (Index k = 0; k < length; ++k)
      line[k] = conjugate_times(work_[k], std::conj(conjugate_chirp_[k]));
  }

 private:
  void transform(Complex* values) {
    Lookahead nothing;
    kernels_.transform(fft_.tables(), reinterpret_cast<float*>(values), spectrum_.data(), nothing);
    kernels_.unload(fft_.tables(), spectrum_.data(), reinterpret_cast<float*>(values));
  }

  const SimdKernels& kernels_;
  Index vectors_;
  ComplexFft fft_;
  AlignedArray<float> spectrum_;
  // These are empty for a direct transform.
  std::vector<Complex> work_;
  std::vector<Complex> conjugate_chirp_;
  std::vector<Complex> conjugate_kernel_;
};

}  // namespace

std::unique_ptr<Transformer> make_transformer(const Shape& shape, const SimdKernels& kernels) {
  return std::make_unique<HostTransformer<SimdLine>>(shape, kernels);
}

std::unique_ptr<Correlator> make_correlator(const Correlation& sizes, const SimdKernels& kernels) {
  return std::make_unique<HostCorrelator<SimdLine>>(sizes, kernels);
}

Index correlator_bytes(const Correlation& sizes) {
  const auto [rows, columns] = sizes.period;
  const Index for_line = suits_vectors(columns, line_slack) ? 3 : 14;
  return (2 * rows * columns + 22 * rows + for_line * columns) * size_of<SimdLine::Complex>;
}

}  // namespace centerburst::cpu
