#pragma once

// What the fused kernel and the host code that prepares it agree on.

#include "kernels/cuda/launches.hpp"

namespace centerburst::cuda::fused {

inline constexpr int min_length = 64;
inline constexpr int max_length = 16384;
/// Up to here the weights come from tables, and beyond it from their formulas.
inline constexpr int max_tabled_length = 8192;

inline constexpr int values_per_thread = 32;
inline constexpr int last_radix_limit = 16;
/// Leaves each thread 128 registers. With more threads and fewer registers it runs slower.
inline constexpr int threads_per_multiprocessor = 512;
/// Teams of up to a warp share a block of at most so many threads.
inline constexpr int shared_block_threads = 128;
/// The neighbours of a thread in a smaller team hold other pixels, so its warp moves the rows.
inline constexpr int least_coalescing_team = 8;

/// The samples that a thread holds: half as many if the transform's upper half is zero fill.
CENTERBURST_INLINE constexpr int samples_per_thread(int samples, int length) {
  return 2 * samples <= length ? values_per_thread / 2 : values_per_thread;
}

/// From row to row of the transform in shared memory, in complex values. Two of padding put eight
/// neighbouring rows into different banks.
CENTERBURST_INLINE constexpr int row_pitch(int threads) {
  return threads > 2 ? threads + 2 : threads;
}

/// The two commonest prologues, on 16-bit samples. Whole numbers leave exact residuals, and nothing
/// but the mean is cancelled afterwards, so these stay in registers and in float32.
struct Shortcut {
  enum class Kind { none, line, curve };
  static constexpr int most_terms = 4;

  Kind kind = Kind::none;
  /// For a line: 1 over the sum of t^2, with t = 2 i - (samples - 1).
  FloatPair inverse_norm = {};
  /// For a curve: the coefficients of its derivative, from the constant on.
  Registers<FloatPair, most_terms> derivative = {};
};

/// The textbook chain has a kernel without the other's branches, which would cost it up to a tenth.
enum class Variant {
  /// Projects on each bin's own phase, and has no prologue, shortcut, offset of the ZPD or
  /// epilogue.
  plain,
  general,
};

struct Arguments {
  BeforeFft before;
  AfterFft after;
  SampleRows rows;
  const float2* twiddles;
  float* spectra;
  /// Of a team's shared memory. The prologue, the transform and the epilogue use it in turn.
  int team_floats;
  /// The slots of the threads that lie past the row's end, for each sample.
  FloatPair padding_share;
  /// About the pixels that the GPU works on at once: a team asks for the row so far ahead.
  int pixels_in_flight;
  int row_bytes;
  Shortcut shortcut;
  /// Not if there is a shortcut.
  bool has_prologue;
  op::Load load;
  SampleOpList prologue;
  RowOpList epilogue;
  /// The floats of a pixel's output.
  Divisor width;
  /// As in RowBuffers.
  bool is_last;
};
static_assert(sizeof(Arguments) <= most_argument_bytes);

/// The kernel for a length, which takes Arguments. A block has blockDim.y pixels.
const void* kernel_for_short(int length, Variant variant);
const void* kernel_for_long(int length, Variant variant);
/// Where the first ends. They are apart so that they compile side by side.
inline constexpr int max_short_length = 1024;

}  // namespace centerburst::cuda::fused
