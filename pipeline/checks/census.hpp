#pragma once

#include <array>
#include <cstdint>

#include "centerburst/flags.hpp"
#include "core/index.hpp"
#include "pipeline/checks/check_list.hpp"

namespace centerburst {

struct Chain;

/// What the flags and ZPDs of a run's pixels add up to. Plain data, which ranks exchange as bytes.
struct Census {
  static constexpr Index stretches = 128;

  /// Those that have a spectrum, of which the others count some.
  Index usable = 0;
  Index no_burst = 0;
  Index not_real = 0;
  /// The pixels with a burst, by the stretch of the scan in which their ZPD lies.
  std::array<Index, stretches> by_zpd{};

  /// The samples of a stretch are two to the power of this.
  static int stretch_bits(Index samples);

  void count(std::uint32_t flags, std::int32_t zpd, int bits) {
    if ((flags & flag::unusable) != 0) return;
    ++usable;
    not_real += (flags & flag::not_real) != 0 ? 1 : 0;
    if ((flags & flag::no_burst) != 0) {
      ++no_burst;
    } else if (zpd >= 0) {
      ++by_zpd[zpd >> bits];
    }
  }
  Census& operator+=(const Census& other);
};

/// Ends a sentence that tells of an imaginary part.
inline constexpr std::string_view differing_phase_advice =
    "so the scene and the views differ in phase. Check that calibration.hot and cold have their "
    "sweeps in the scene's directions, and that none has slipped.";

/// Advises one width for the window, if a source's bursts lie elsewhere than the input's.
void compare_wings(const Chain& chain, const Census& of_input, std::string_view source,
                   const Census& of_source, CheckList& checks);

/// The checks that need no more than this.
void check_census(const Chain& chain, const Census& census, CheckList& checks);

}  // namespace centerburst
