#include "kernels/cpu/weight_cache.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace centerburst::cpu {
namespace {

Index floats_per_slot(const TransformKernel& transform, Index samples) {
  return round_up(samples + 2 * transform.phase_reach + 1, 16);
}

/// A power of two.
Index slot_count(const TransformKernel& transform, Index samples) {
  const Index fitting = mebibyte / (floats_per_slot(transform, samples) * size_of<float>);
  return static_cast<Index>(std::bit_floor<std::uint64_t>(std::max<Index>(fitting, 1)));
}

}  // namespace

WeightCache::WeightCache(const SimdKernels& kernels, const TransformKernel& transform,
                         Index samples)
    : kernels_(kernels),
      transform_(transform),
      samples_(samples),
      slot_floats_(floats_per_slot(transform, samples)),
      centres_(slot_count(transform, samples), {-1, 0}),
      slots_(allocate_pageable(bytes(transform, samples))) {}

Index WeightCache::bytes(const TransformKernel& transform, Index samples) {
  return slot_count(transform, samples) * floats_per_slot(transform, samples) * size_of<float>;
}

WeightCache::Weights WeightCache::at(Index zpd, float slip) {
  // Sweeps with different slips take turns, and should not drive each other out.
  constexpr float slots_per_sample = 997;
  const Index slot =
      (zpd + static_cast<Index>(slip * slots_per_sample)) & (std::ssize(centres_) - 1);
  float* main = reinterpret_cast<float*>(slots_.get()) + slot * slot_floats_;
  float* phase = main + samples_ + transform_.phase_reach;
  if (centres_[slot] != std::pair(zpd, slip)) {
    fill(zpd, slip, main, phase);
    centres_[slot] = {zpd, slip};
  }
  return {main, phase};
}

void WeightCache::fill(Index zpd, float slip, float* main, float* phase) const {
  constexpr Index block = 256;
  std::array<double, block> exact_main{};
  std::array<double, block> exact_phase{};
  for (Index first = 0; first < samples_; first += block) {
    const Index count = std::min(block, samples_ - first);
    kernels_.weights(transform_.weights.data(), static_cast<int>(transform_.weights.size()),
                     static_cast<int>(samples_), static_cast<int>(zpd), slip,
                     static_cast<int>(first), static_cast<int>(count), exact_main.data(),
                     exact_phase.data());
    for (Index i = 0; i < count; ++i) main[first + i] = static_cast<float>(exact_main[i]);
    const Index end = std::min(first + count, zpd + transform_.phase_reach + 1);
    for (Index i = std::max(first, zpd - transform_.phase_reach); i < end; ++i) {
      phase[i - zpd] = static_cast<float>(exact_phase[i - first]);
    }
  }
}

}  // namespace centerburst::cpu
