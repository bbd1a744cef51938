#pragma once

// The inner loops of the CPU backend. The folder simd/ is compiled once for each instruction set,
// and only plain data crosses this boundary.

#include <cstddef>
#include <cstdint>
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

/// The tables of a complex transform of lanes x vectors points.
///
/// An entry step of radix `lanes` sends bin k to lane k mod lanes. What remains is the same
/// transform of `vectors` points in every lane, which needs no shuffles. Its result is a "spectrum
/// buffer": bins lanes * q onwards lie in complex vector order[q], real parts before imaginary
/// ones.
struct FftTables {
  Index vectors;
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
};

struct SimdKernels {
  const char* name;
  int lanes;

  SampleLoops uint16;
  SampleLoops int16;
  SampleLoops float32;
  SampleLoops float64;

  /// Copies `pixels` columns of a [samples][stride] array of `width`-byte values into rows.
  void (*columns_to_rows)(const std::byte* columns, Index width, Index stride, Index samples,
                          Index pixels, std::byte* rows);
  /// multiply_weights, vectorised.
  void (*weights)(const op::Weigh* ops, int op_count, Index samples, Index zpd, Index first,
                  int count, double* main, double* phase);
  /// `scratch` holds a PixelSamples.
  void (*run_samples)(const SampleKernel& kernel, const SampleRows& rows, const op::Store& store,
                      double* scratch);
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
  /// `twiddles` holds -i exp(-2 pi i k / length) as complex vectors.
  void (*finish_halves)(const FftTables& fft, const float* twiddles, const BinRequest& request);

  /// Transforms a real input of any length, but for a last factor that finish_chirp applies.
  /// `staging` is as large as a spectrum buffer.
  void (*transform_chirp)(const FftTables& fft, const ChirpTables& chirp, const float* input,
                          float* staging, float* spectrum, Lookahead& ahead);
  /// Writes up to a complex vector past the last bin.
  void (*finish_chirp)(const FftTables& fft, const ChirpTables& chirp, const BinRequest& request);
};

/// The kernels that this processor can run, the fastest first.
std::vector<const SimdKernels*> supported_kernels();

/// The kernels of that name, or the fastest for "auto".
const SimdKernels& select_kernels(std::string_view name);

}  // namespace centerburst::cpu
