#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "centerburst/validation.hpp"
#include "core/flag_names.hpp"
#include "core/json.hpp"
#include "core/options.hpp"
#include "kernels/backend.hpp"
#include "pipeline/checks/census.hpp"

namespace centerburst {

struct FlagCounts {
  Index pixels = 0;
  /// In the order of flag_names.
  std::array<Index, flag_names.size()> by_flag{};

  /// Adds pixels with these flags.
  void count(std::span<const std::uint32_t> of_pixels);
  FlagCounts& operator+=(const FlagCounts& other);
  /// The flags that any pixel has.
  [[nodiscard]] std::uint32_t present() const;
  /// Such as "2 constant, 1 saturated", for those flags.
  [[nodiscard]] std::string describe(std::uint32_t flags = ~0U) const;
  [[nodiscard]] Json to_json() const;
};

/// Where the time went, in seconds. Workers overlap, so their steps are means over the workers.
struct Timings {
  double total = 0;
  double setup = 0;
  /// Measuring it from the frames.
  double motion = 0;
  /// Making the tables.
  double sources = 0;
  double unpack = 0;
  /// Deciding about the input's sweeps.
  double survey = 0;
  double read = 0;
  TileSeconds tiles;
  double validate = 0;
  double write = 0;
  double sync = 0;

  /// These two act on the steps that workers have.
  Timings& operator+=(const Timings& other);
  Timings& operator/=(double workers);

  [[nodiscard]] std::vector<std::pair<const char*, double>> steps() const;
  [[nodiscard]] Json to_json() const;
};

struct ValidationTally {
  Index pixels = 0;
  Index noise_pixels = 0;
  /// Those checked in the making of tables, the noise and the phase.
  Index other_pixels = 0;
  Index undetermined_bins = 0;
  double largest_error = 0;
  /// The reference's time for `pixels`, on one thread.
  double reference_seconds = 0;

  ValidationTally& operator+=(const ValidationTally& other);
  /// Adds what was checked of something else than the spectra.
  void include(const ValidationTally& other);
};

/// `run.validate`, and its name there.
Validate validation_mode(const Options& run);
std::string_view to_string(Validate mode);

/// As in the summary of `restore`.
Json to_json(const Validation& validation);

/// What the tiles of a run add up to. Plain data, which ranks exchange as bytes.
struct Tally {
  Timings seconds;
  /// The part of `seconds.tiles.compute` that the spectra took.
  double spectra_seconds = 0;
  FlagCounts flagged;
  Census census;
  ValidationTally validation;
  Index workers = 0;
  Index tile_pixels = 0;
  /// Those that an earlier run had done.
  Index earlier_pixels = 0;

  Tally& operator+=(const Tally& other);
};

}  // namespace centerburst
