#pragma once

#include <optional>
#include <vector>

#include "kernels/chain.hpp"
#include "kernels/cpu/real_fft.hpp"
#include "kernels/fit_basis.hpp"

namespace centerburst::cpu {

/// A program with the tables that all its runners share.
struct PreparedProgram {
  PreparedProgram(const Program& source, const SimdKernels& simd)
      : program(source),
        chain(source),
        kernels(simd),
        basis(fit_basis(source.samples, chain.head_fit_order)) {
    if (chain.has_transform()) fft.emplace(simd, chain.transform.length, chain.phase_reach);
  }

  Program program;
  Chain chain;
  const SimdKernels& kernels;
  std::vector<double> basis;
  std::optional<RealFft> fft;
};

}  // namespace centerburst::cpu
