#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/sweep_verdict.hpp"
#include "pipeline/checks/census.hpp"

namespace centerburst {

/// What a run notes of its spectra for the warnings. It is so small that a GPU can keep it until
/// they are asked for. Word 0 says whether any value is a number. Then come two for each
/// sampled pixel: its ZPD, or -1 if it is unusable, and its flags. On a GPU the verdicts follow the
/// words.
struct Digest {
  static constexpr Index most_sampled_pixels = 256;

  std::vector<std::int32_t> words;
  /// On the sweeps of the input, if it has a survey.
  std::vector<SweepVerdict> verdicts;

  /// Of no run, which gives nothing to warn of.
  Digest(Index sampled_pixels, Index sweeps)
      : words(1 + 2 * sampled_pixels, -1), verdicts(sweeps) {}

  /// Waits for all work on that GPU, current or not, since the run's stream may be gone by now.
  [[nodiscard]] Digest read_from_device(const void* copy, int gpu) const;

  /// Where the verdicts of a GPU's copy start, and its size.
  [[nodiscard]] Index verdicts_offset() const {
    return round_up(std::ssize(words) * size_of<std::int32_t>, alignof(SweepVerdict));
  }
  [[nodiscard]] Index device_bytes() const {
    return verdicts_offset() + std::ssize(verdicts) * size_of<SweepVerdict>;
  }
  /// What such a copy of this holds.
  [[nodiscard]] std::vector<std::byte> as_on_device() const;
  [[nodiscard]] bool has_value() const { return words.front() != 0; }

  /// The median; empty if no sampled pixel is usable.
  [[nodiscard]] std::optional<Index> typical_zpd() const;
  /// Of the sampled pixels, whose scans have so many samples.
  [[nodiscard]] Census census(Index samples) const;
};

}  // namespace centerburst
