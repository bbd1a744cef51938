#pragma once

#include <cstdint>

namespace centerburst {

/// Which pixels are compared with the float64 reference, as with `run.validate` of `restore`.
enum class Validate { none, sample, all };

/// What such a comparison has covered. A result that fails it is an Error of the kind `validation`,
/// and its pixels are not counted.
struct Validation {
  Validate mode = Validate::none;
  /// Of the spectra; 0 if nothing was compared.
  std::int64_t pixels = 0;
  /// Of white noise, which shows faults that smooth data hide. A runner tries them once, and they
  /// count for each of its runs, in `largest_error` too.
  std::int64_t noise_pixels = 0;
  /// Of the sources, the noise and the phase.
  std::int64_t other_pixels = 0;
  /// Those left out, since they have too little light to have a phase.
  std::int64_t undetermined_bins = 0;
  /// Relative to the whole transform.
  double largest_error = 0;
  double tolerance = 0;
};

}  // namespace centerburst
