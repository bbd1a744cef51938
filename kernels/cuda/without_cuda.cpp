// Takes the place of this folder in a build without nvcc.

#include "core/error.hpp"
#include "kernels/cuda/cuda_backend.hpp"

namespace centerburst::cuda {

constexpr const char* reason = "this build has no CUDA support";

std::optional<std::string> why_unavailable() { return reason; }

std::unique_ptr<Backend> make_backend(const Program& /*program*/, Path /*path*/) {
  throw Error(ErrorKind::device, reason);
}

}  // namespace centerburst::cuda
