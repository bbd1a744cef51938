// Takes the place of this folder in a build without nvcc.

#include "core/error.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/cuda_fourier.hpp"

namespace centerburst::cuda {

constexpr const char* reason = "this build has no CUDA support";

std::optional<std::string> why_unavailable() { return reason; }

std::unique_ptr<Backend> make_backend(const Program& /*program*/, Path /*path*/) {
  throw Error(ErrorKind::device, reason);
}

bool is_device_memory(const void* /*address*/) { return false; }

std::unique_ptr<Transformer> make_transformer(const Shape& /*shape*/) {
  throw Error(ErrorKind::device, reason);
}

std::unique_ptr<Correlator> make_correlator(const Correlation& /*sizes*/) {
  throw Error(ErrorKind::device, reason);
}

}  // namespace centerburst::cuda
