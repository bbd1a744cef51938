#include "pipeline/fourier.hpp"

#include "kernels/cpu/cpu_fourier.hpp"
#include "kernels/cuda/cuda_fourier.hpp"
#include "kernels/host_fourier.hpp"
#include "stages/reference_dft.hpp"

namespace centerburst {
namespace {

class ReferenceLine {
 public:
  using Complex = std::complex<double>;

  explicit ReferenceLine(Index length) : length_(length) {}

  void operator()(Complex* line) {
    Eigen::Map<Eigen::ArrayXcd> values(line, length_);
    values = dft_.of_complex(values);
  }

 private:
  Index length_;
  ReferenceDft dft_;
};

}  // namespace

std::unique_ptr<Transformer> make_transformer(BackendKind kind, const Shape& shape) {
  if (kind == BackendKind::cuda) return cuda::make_transformer(shape);
  if (kind == BackendKind::cpu) return cpu::make_transformer(shape, cpu::select_kernels("auto"));
  return std::make_unique<HostTransformer<ReferenceLine>>(shape);
}

std::unique_ptr<Correlator> make_correlator(BackendKind kind, const Correlation& sizes) {
  if (kind == BackendKind::cuda) return cuda::make_correlator(sizes);
  if (kind == BackendKind::cpu) return cpu::make_correlator(sizes, cpu::select_kernels("auto"));
  return std::make_unique<HostCorrelator<ReferenceLine>>(sizes);
}

}  // namespace centerburst
