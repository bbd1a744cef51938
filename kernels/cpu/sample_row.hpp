#pragma once

#include "kernels/cpu/simd_kernels.hpp"

namespace centerburst::cpu {

/// One pixel's samples, with the kernels for their type.
struct SampleRow {
  const std::byte* data;
  Index sample_bytes;
  const SampleLoops* kernels;

  [[nodiscard]] const std::byte* at(Index sample) const { return data + sample * sample_bytes; }
};

}  // namespace centerburst::cpu
