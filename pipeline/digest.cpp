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
  std::vector<std::int32_t> zpds;
  for (Index i = 1; i < std::ssize(words); i += 2) {
    if (words[i] >= 0) zpds.push_back(words[i]);
  }
  if (zpds.empty()) return std::nullopt;
  std::ranges::sort(zpds);
  return zpds[zpds.size() / 2];
}

Census Digest::census(Index samples) const {
  Census census;
  for (Index i = 1; i < std::ssize(words); i += 2) {
    // A GPU's ZPDs hold nothing unless a stage has looked for them.
    if (words[i] >= 0 && words[i] < samples)
      census.count(static_cast<std::uint32_t>(words[i + 1]), words[i],
                   Census::stretch_bits(samples));
  }
  return census;
}

}  // namespace centerburst
