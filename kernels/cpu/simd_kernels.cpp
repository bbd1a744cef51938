#include "kernels/cpu/simd_kernels.hpp"

#include "core/error.hpp"

namespace centerburst::cpu {

extern const SimdKernels baseline_kernels;
extern const SimdKernels avx2_kernels;
extern const SimdKernels avx512_kernels;

std::vector<const SimdKernels*> supported_kernels() {
  std::vector<const SimdKernels*> supported;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    supported.push_back(&avx512_kernels);
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    supported.push_back(&avx2_kernels);
  }
#endif
  supported.push_back(&baseline_kernels);
  return supported;
}

const SimdKernels& select_kernels(std::string_view name) {
  const auto supported = supported_kernels();
  for (const SimdKernels* kernels : supported) {
    if (name == "auto" || name == kernels->name) return *kernels;
  }
  fail(ErrorKind::device, "run.simd asks for {}, which this processor lacks. Use auto or {}.", name,
       supported.front()->name);
}

}  // namespace centerburst::cpu
