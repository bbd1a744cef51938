#pragma once

#include "kernels/coarse_phase.hpp"
#include "kernels/cpu/simd_kernels.hpp"

namespace centerburst::cpu::CENTERBURST_ISA {

[[gnu::flatten]] inline void project_coarsely(const CoarseRequest& request) {
  const int stride = request.stride;
  const int end = request.first + request.count;
  const int first_node = request.first / stride;
  const int last_node = static_cast<int>(ceil_div(end - 1, stride));
  const float* __restrict nodes = request.nodes;
  float* __restrict node_turns = request.node_turns;
  for (int j = first_node; j <= last_node; ++j) node_turns[j] = turns_of(complex_bin(nodes, j));

  // Each bin holds its phase until it gets its value.
  float* __restrict bins = request.bins;
  const float share = 1 / static_cast<float>(stride);
  for (int j = first_node; j < last_node; ++j) {
    float* from_node = bins + Index{j} * stride;
    for (int i = 0; i < stride; ++i)
      from_node[i] = turns_between(node_turns[j], node_turns[j + 1], static_cast<float>(i) * share);
  }
  bins[Index{last_node} * stride] = node_turns[last_node];

  const float* __restrict spectrum = request.spectrum;
  const float centre = request.centre;
  for (int k = request.first; k < end; ++k)
    bins[k] = project_on_turns(complex_bin(spectrum, k), 0, bins[k], centre);
}

}  // namespace centerburst::cpu::CENTERBURST_ISA
