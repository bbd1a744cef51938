#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "pipeline/checks/census.hpp"

namespace centerburst {

/// What a run notes of its spectra for the warnings. It is so small that a GPU can keep it until
/// they are asked for. Word 0 says whether any value is a number. Then come two for each
/// sampled pixel: its ZPD, or -1 if it is unusable, and its flags.
struct Digest {
  static constexpr Index most_sampled_pixels = 256;

  static constexpr Index words_for(Index sampled_pixels) { return 1 + 2 * sampled_pixels; }

  std::vector<std::int32_t> words;

  /// Of no run, which gives nothing to warn of.
  explicit Digest(Index sampled_pixels) : words(words_for(sampled_pixels), -1) {}

  /// Waits for all work on that GPU, current or not, since the run's stream may be gone by now.
  static Digest from_device(const void* words, Index sampled_pixels, int gpu);

  [[nodiscard]] Index sampled_pixels() const { return std::ssize(words) / 2; }
  [[nodiscard]] Index bytes() const { return std::ssize(words) * size_of<std::int32_t>; }
  [[nodiscard]] bool has_value() const { return words.front() != 0; }

  /// The median; empty if no sampled pixel is usable.
  [[nodiscard]] std::optional<Index> typical_zpd() const;
  /// Of the sampled pixels, whose scans have so many samples.
  [[nodiscard]] Census census(Index samples) const;
};

}  // namespace centerburst
