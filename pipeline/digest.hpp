#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/index.hpp"

namespace centerburst {

/// What a run notes of its spectra for the warnings. It is so small that a GPU can keep it until
/// they are asked for. Word 0 says whether any value is a number. Then comes the ZPD of each
/// sampled pixel, or -1 if it is unusable.
struct Digest {
  static constexpr Index most_sampled_pixels = 256;

  std::vector<std::int32_t> words;

  /// Of no run, which gives nothing to warn of.
  explicit Digest(Index sampled_pixels) : words(1 + sampled_pixels, -1) {}

  /// Waits for all work on that GPU, current or not, since the run's stream may be gone by now.
  static Digest from_device(const void* words, Index sampled_pixels, int gpu);

  [[nodiscard]] Index sampled_pixels() const { return std::ssize(words) - 1; }
  [[nodiscard]] Index bytes() const { return std::ssize(words) * size_of<std::int32_t>; }
  [[nodiscard]] bool has_value() const { return words.front() != 0; }

  /// The median; empty if no sampled pixel is usable.
  [[nodiscard]] std::optional<Index> typical_zpd() const;
};

}  // namespace centerburst
