#include "kernels/cuda/cufft_plan.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"
#include "kernels/cuda/cuda_backend.hpp"

namespace centerburst::cuda {
namespace {

/// The functions that we call. cuFFT is some 300 MB that most runs never need, so it is not linked.
struct Cufft {
  decltype(&cufftPlanMany) plan_many;
  decltype(&cufftSetStream) set_stream;
  decltype(&cufftExecC2C) transform;
  decltype(&cufftDestroy) destroy;
};

[[noreturn]] void refuse_to_load() {
  throw DeviceError(
      fmt::format("this job needs cuFFT on the GPU, which could not be loaded: {}", dlerror()),
      "Install it (for the Python package, with pip install centerburst[cuda]), name its library "
      "in CENTERBURST_CUFFT, or use --backend cpu.");
}

/// The one that the user names, or else the loader's, or else that of the toolkit which built this.
/// The run path of the Python package's binaries leads the loader to NVIDIA's package.
void* open_cufft() {
  if (const char* path = std::getenv("CENTERBURST_CUFFT")) return dlopen(path, RTLD_NOW);
  const std::string name = fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR);
  void* library = dlopen(name.c_str(), RTLD_NOW);
  if (library != nullptr) return library;
  return dlopen((CENTERBURST_CUDA_LIBRARY_FOLDER "/" + name).c_str(), RTLD_NOW);
}

Cufft load_cufft() {
  void* library = open_cufft();
  if (library == nullptr) refuse_to_load();
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    if (function == nullptr) refuse_to_load();
  };
  Cufft functions{};
  find(functions.plan_many, "cufftPlanMany");
  find(functions.set_stream, "cufftSetStream");
  find(functions.transform, "cufftExecC2C");
  find(functions.destroy, "cufftDestroy");
  return functions;
}

const Cufft& cufft() {
  static const Cufft functions = load_cufft();
  return functions;
}

void check_cufft(cufftResult status, const char* action) {
  if (status == CUFFT_SUCCESS) return;
  const std::string cause =
      fmt::format("cuFFT failed to {} on the GPU (code {})", action, static_cast<int>(status));
  // A plan that finds no room for its kernels reports an internal error.
  if (status == CUFFT_ALLOC_FAILED || status == CUFFT_INTERNAL_ERROR)
    throw DeviceMemoryError(cause);
  throw DeviceError(cause, "Use --backend cpu to run without it.");
}

}  // namespace

CufftPlan::CufftPlan(const Shape& shape, Index batch) {
  std::vector<int> lengths;
  for (const Index length : shape) {
    if (length > 1) lengths.push_back(static_cast<int>(length));
  }
  if (lengths.empty()) lengths.push_back(1);
  check_cufft(cufft().plan_many(&handle_, static_cast<int>(lengths.size()), lengths.data(), nullptr,
                                1, 0, nullptr, 1, 0, CUFFT_C2C, static_cast<int>(batch)),
              "plan the transform");
}

CufftPlan::~CufftPlan() { cufft().destroy(handle_); }

Index CufftPlan::batch_for(Index points) { return std::max<Index>(batch_points / points, 1); }

void CufftPlan::enqueue(const float2* input, float2* output, Direction direction,
                        cudaStream_t stream) const {
  check_cufft(cufft().set_stream(handle_, stream), "take its stream");
  check_cufft(cufft().transform(handle_, const_cast<float2*>(input), output,
                                direction == Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE),
              "transform");
}

}  // namespace centerburst::cuda
