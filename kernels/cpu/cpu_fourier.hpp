#pragma once

#include <memory>

#include "kernels/cpu/simd_kernels.hpp"
#include "kernels/fourier.hpp"

namespace centerburst::cpu {

std::unique_ptr<Transformer> make_transformer(const Shape& shape, const SimdKernels& kernels);
std::unique_ptr<Correlator> make_correlator(const Correlation& sizes, const SimdKernels& kernels);

/// What such a correlator takes at most.
Index correlator_bytes(const Correlation& sizes);

}  // namespace centerburst::cpu
