#include "pipeline/digest.hpp"

#include <algorithm>

#include "kernels/cuda/device.hpp"

namespace centerburst {

Digest Digest::from_device(const void* words, Index sampled_pixels, int gpu) {
  Digest digest(sampled_pixels);
  const Box all = Box::whole({digest.bytes()});
  const int callers_gpu = cuda::current_device();
  // Choosing the current GPU again would replace a context of the caller's own.
  if (gpu != callers_gpu) cuda::use_device(gpu);
  cuda::wait_for_device();
  cuda::enqueue_copy_overlap(all, words, all, digest.words.data(), 1, nullptr);
  cuda::wait_for(nullptr);
  if (gpu != callers_gpu) cuda::use_device(callers_gpu);
  return digest;
}

std::optional<Index> Digest::typical_zpd() const {
  std::vector<std::int32_t> zpds(words.begin() + 1, words.end());
  std::erase(zpds, -1);
  if (zpds.empty()) return std::nullopt;
  std::ranges::sort(zpds);
  return zpds[zpds.size() / 2];
}

}  // namespace centerburst
