#pragma once

// The inner loops of the CPU backend. The folder simd/ is compiled once for each instruction set,
// and only plain data crosses this boundary.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/index.hpp"
#include "kernels/cpu/lookahead.hpp"

#include "kernels/kernel_list.hpp"

namespace centerburst::cpu {

/// One radix step of a transform of whole vectors, in place.
struct RadixStep {
  int radix;
  /// Vectors between the inputs of a butterfly.
  Index stride;
  /// For each butterfly of a block, radix - 1 complex factors.
  const float* twiddles;
};

/// The radices that an entry step can have, the best first. With one under `lanes`, the last lanes
/// idle; that serves lengths with few factors of 2.
template <int Lanes>
static constexpr auto entry_radices = [] {
  if constexpr (Lanes == 16) return std::array{16, 15, 14, 12, 10, 9, 8, 7, 6, 5};
  if constexpr (Lanes == 8) return std::array{8, 7, 6, 5, 4, 3};
  if constexpr (Lanes == 4) return std::array{4, 3, 2};
}();

/// The tables of a complex transform of entry_radix x vectors points.
///
/// The entry step sends bin k to lane k mod entry_radix. What remains is the same transform of
/// `vectors` points in every lane, which needs no shuffles. Its result is a "spectrum buffer": bins
/// entry_radix * q onwards lie in complex vector order[q], real parts before imaginary ones.
struct FftTables {
  Index vectors;
  int entry_radix;
  const float* entry_twiddles;
  const RadixStep* steps;
  int step_count;
  const std::int32_t* order;
};

/// Which of `lanes` neighbouring complex numbers a lane holds after the cheapest split into real
/// and imaginary parts, which stays within groups of four lanes.
CENTERBURST_INLINE constexpr int split_lane_source(int lane, int lanes) {
  return (lane % 4 < 2 ? 0 : lanes / 2) + lane / 4 * 2 + lane % 2;
}

/// Bluestein's tables, as complex vectors in natural order.
struct ChirpTables {
  Index length;
  const float* chirp;
  const float* kernel_spectrum;
};

/// Spectrum buffers, and where their finished bins go.
struct BinRequest {
  BinValue bin_value;
  const float* spectrum;
  const float* phase;
  float scale;
  /// x[z], for a signed projection.
  float centre;
  float* bins;
};

/// The projection of `count` bins from `first` on a coarse phase. Each array starts with bin 0.
struct CoarseRequest {
  /// Interleaved complex numbers.
  const float* spectrum;
  const float* nodes;
  /// Room for a number for each node.
  float* node_turns;
  int stride;
  int first;
  int count;
  /// x[z] for a signed projection, and else 0.
  float centre;
  /// Is written from the node below the first bin to that above the last.
  float* bins;
};

/// The loops that read samples of one type.
struct SampleLoops {
  RowStats (*stats)(const std::byte* samples, Index count);
  /// The first position of either value. One of them must occur.
  Index (*find_either)(const std::byte* samples, Index count, double a, double b);
  /// out = (samples - mean) * gain * weights
  void (*weigh)(const std::byte* samples, Index count, double mean, double gain,
                const float* weights, float* out);
  /// The sum of the squares of (samples - mean) * gain.
  double (*squares)(const std::byte* samples, Index count, double mean, double gain);
};

struct SimdKernels {
  const char* name;
  int lanes;
  std::span<const int> entry_radices;

  SampleLoops uint16;
  SampleLoops int16;
  SampleLoops float32;
  SampleLoops float64;

  /// Copies `pixels` columns of a [samples][stride] array of `width`-byte values into rows.
  void (*columns_to_rows)(const std::byte* columns, Index width, Index stride, Index samples,
                          Index pixels, std::byte* rows);
  /// multiply_weights, vectorised.
  void (*weights)(const op::Weigh* ops, int op_count, int samples, int zpd, double slip, int first,
                  int count, double* main, double* phase);
  /// Loads a pixel, and applies ops to it for as long as it is usable.
  void (*correct)(const LoadOp& load, std::span<const SampleOp> ops, const SampleRows& rows,
                  PixelSamples& pixel);
  void (*store)(const op::Store& store, const SampleRows& rows, const PixelSamples& pixel);
  /// `scratch` has `line_scratch_doubles`.
  void (*run_lines)(const LineKernel& kernel, const SampleRows& rows, void* lines, double* scratch);
  void (*run_map)(const MapKernel& kernel, const void* input, void* output, int samples,
                  Index count);
  /// On the pixels from `first` to before `end`.
  void (*run_rows)(const RowOp& op, const RowBuffers& rows, Index first, Index end);

  /// Transforms interleaved complex numbers. Reads one complex vector past their end.
  void (*transform)(const FftTables& fft, const float* input, float* spectrum, Lookahead& ahead);
  /// The same for an input that is 0 except from index -reach to reach, taken cyclically. Row
  /// n of `roots` is a complex vector of exp(-2 pi i n lane / points).
  void (*transform_short)(const FftTables& fft, const float* input, Index reach, const float* roots,
                          float* spectrum, Lookahead& ahead);
  /// Writes the bins of a spectrum buffer in their order, interleaved.
  void (*unload)(const FftTables& fft, const float* spectrum, float* bins);
  /// Finishes a real transform that was computed as a complex one of half its length.
  /// `twiddles` holds -i exp(-2 pi i k / length) as complex vectors, each from a multiple of the
  /// entry radix.
  void (*finish_halves)(const FftTables& fft, const float* twiddles, const BinRequest& request);

  /// Finishes one that went in whole. Writes up to a complex vector past the last bin.
  void (*finish_whole)(const FftTables& fft, const BinRequest& request);

  /// Transforms a real input of any length, but for a last factor that finish_chirp applies.
  /// `staging` is as large as a spectrum buffer.
  void (*transform_chirp)(const FftTables& fft, const ChirpTables& chirp, const float* input,
                          float* staging, float* spectrum, Lookahead& ahead);
  /// Writes up to a complex vector past the last bin.
  void (*finish_chirp)(const FftTables& fft, const ChirpTables& chirp, const BinRequest& request);

  void (*project_coarsely)(const CoarseRequest& request);
};

/// Whole bursts, and an odd number of them, which keeps the rows apart in the cache.
constexpr Index line_pitch(Index columns) {
  constexpr Index longest_burst = 32;
  return round_up(columns, longest_burst) | longest_burst;
}

/// For each column: the readings from a line's own to the latest, the steps between all its
/// frames, a stored reading, a place, the share, and the terms of each op.
constexpr Index line_scratch_doubles(Index columns, Index ops) {
  return ((tap_margin + 2) + (tap_margin + 1) + 3 + 2 * ops) * line_pitch(columns);
}

/// The kernels that this processor can run, the fastest first.
std::vector<const SimdKernels*> supported_kernels();

/// The kernels of that name, or the fastest for "auto".
const SimdKernels& select_kernels(std::string_view name);

}  // namespace centerburst::cpu
