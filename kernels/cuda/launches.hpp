#pragma once

// The kernels' arguments, and the functions that launch them. All pointers are device pointers.

#include <cuda_runtime_api.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

#include "kernels/cuda/op_list.hpp"
#include "kernels/kernel_list.hpp"

namespace centerburst::cuda {

inline constexpr int warp_size = 32;
inline constexpr int max_group_size = 1024;

/// Gives each pixel a Group that suits the length of its row.
struct GroupLaunch {
  dim3 block;
  dim3 grid;

  GroupLaunch(int values, Index pixels, int values_each = 16) {
    // An op that touches no values needs only the leader.
    const unsigned threads =
        values == 0 ? 1
                    : std::clamp<unsigned>(std::bit_floor<unsigned>(values / values_each),
                                           warp_size, max_group_size);
    block = dim3(threads, threads <= warp_size ? 128 / threads : 1);
    grid = dim3(static_cast<unsigned>(ceil_div(pixels, block.y)));
  }
};

/// Turns [pixels / interleave][sample][interleave] into rows, for `count` pixels from `first`.
/// With `urgent_blocks` it takes only so many, but ahead of the kernels that are already running.
void launch_columns_to_rows(const void* frames, Index sample_bytes, int samples, Index interleave,
                            Index first, Index count, void* rows,
                            std::optional<unsigned> urgent_blocks, cudaStream_t stream);

/// Lets the launches of `launch_samples` have so much shared memory.
void allow_samples_shared_memory(const SampleKernel& kernel, int bytes);
/// `scratch` has `bytes_each` for each of the rows. If it is null, they lie in shared memory.
void launch_samples(const SampleKernel& kernel, const SampleRows& rows, const op::Store& store,
                    std::byte* scratch, Index bytes_each, cudaStream_t stream);
/// What those two do for a kernel that follows a moving scene.
void allow_path_shared_memory(const SampleKernel& kernel, int bytes);
void launch_path(const SampleKernel& kernel, const SampleRows& rows, const op::Store& store,
                 std::byte* scratch, Index bytes_each, cudaStream_t stream);
void launch_lines(const LineKernel& kernel, const SampleRows& rows, void* lines,
                  cudaStream_t stream);
void launch_map(const MapKernel& kernel, const void* input, void* output, int samples, Index count,
                cudaStream_t stream);
void launch_rows(const RowOp& op, const RowBuffers& rows, cudaStream_t stream);

/// A transform's weights. The tables have a row for each possible ZPD. If they would be too large
/// they are null, and each pixel evaluates the formulas.
struct Weights {
  const op::WeightFormula<float>* formulas;
  int formula_count;
  int first_zpd;
  /// `pitch` weights a row, 0 past the samples.
  float* main;
  int pitch;
  /// 2 * phase_reach + 1 weights a row, centred on the ZPD.
  float* phase;
  int phase_reach;
};

/// In float64, from the ops to which `weights.formulas` belong.
void launch_fill_weights(const Weights& weights, const op::Weigh* ops, int samples, int zpd_count,
                         cudaStream_t stream);

/// What a TransformKernel does between its prologue and the FFT.
struct BeforeFft {
  FlagRule flag_rule;
  bool remove_mean;
  bool finds_zpd;
  op::FindZpd find;
  /// Rounded outwards, so that they compare with any float as the exact levels do.
  float saturated_low;
  float saturated_high;
  Weights weights;
  SweepView slips;
  int length;
  float scale;
};

/// What it does between the FFT and its epilogue.
struct AfterFft {
  BinValue bin_value;
  int first_bin;
  int bins;
  /// As in op::MakeReal.
  int phase_stride;

  [[nodiscard]] CENTERBURST_INLINE int floats() const {
    return bin_value == BinValue::complex ? 2 * bins : bins;
  }
};

/// What the steps before the FFT tell those after it about a pixel.
struct alignas(16) Scaling {
  /// From the transform's values to the spectrum's: NaN or 0 for a pixel that has none.
  float factor;
  int zpd;
  bool phase_is_zero;
  /// For a signed projection: has the sign of x[z].
  float centre;
};

/// The arrays between the kernel before cuFFT and the one after it. The samples are not rotated
/// to the ZPD, so that the zero fill stays where it is.
struct CufftArrays {
  /// If set, the transform has half the length and takes the samples in pairs. Otherwise it takes
  /// the interferogram and the phase segment as its real and its imaginary part.
  bool by_halves;
  /// If set, the transform overwrites the zero fill, which must then be written each time.
  bool in_place;
  float2* main;
  /// By halves, the phase segment has a short transform of its own, a power of two, between whose
  /// bins a quintic B-spline interpolates.
  int segment_length;
  float2* segments;
  /// As large as `main`, and free until the transform.
  float2* spare;
  Scaling* scalings;
};

void launch_before_fft(const BeforeFft& before, BinValue bin_value, const SampleRows& rows,
                       const CufftArrays& arrays, cudaStream_t stream);
void launch_after_fft(const AfterFft& after, const CufftArrays& arrays, int length, Index pixels,
                      float* spectra, cudaStream_t stream);

}  // namespace centerburst::cuda
