#include "pipeline/digest.hpp"

#include <algorithm>
#include <span>

#include "kernels/cuda/device.hpp"

namespace centerburst {

std::vector<std::byte> Digest::as_on_device() const {
  std::vector<std::byte> bytes(device_bytes());
  std::ranges::copy(std::as_bytes(std::span(words)), bytes.begin());
  std::ranges::copy(std::as_bytes(std::span(verdicts)), bytes.begin() + verdicts_offset());
  return bytes;
}

Digest Digest::read_from_device(const void* copy, int gpu) const {
  std::vector<std::byte> bytes(device_bytes());
  const int callers_gpu = cuda::current_device();
  // Choosing the current GPU again would replace a context of the caller's own.
  if (gpu != callers_gpu) cuda::use_device(gpu);
  cuda::wait_for_device();
  cuda::enqueue_bytes(copy, bytes.data(), device_bytes(), nullptr);
  cuda::wait_for(nullptr);
  if (gpu != callers_gpu) cuda::use_device(callers_gpu);
  Digest digest = *this;
  const auto fill = [&](std::span<std::byte> target, Index offset) {
    std::copy_n(bytes.begin() + offset, target.size(), target.begin());
  };
  fill(std::as_writable_bytes(std::span(digest.words)), 0);
  fill(std::as_writable_bytes(std::span(digest.verdicts)), verdicts_offset());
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
