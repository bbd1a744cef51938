#pragma once

// The kernels' arguments, and the functions that launch them. All pointers are device pointers.

#include <cuda_runtime_api.h>

#include <cstdint>

#include "kernels/kernel_list.hpp"

namespace centerburst::cuda {

/// Turns [pixels / interleave][sample][interleave] into rows, for `count` pixels from `first`.
void launch_columns_to_rows(const void* frames, Index sample_bytes, int samples, Index interleave,
                            Index first, Index count, void* rows, cudaStream_t stream);

/// `scratch` holds a PixelSamples for each of the rows.
void launch_samples(const SampleKernel& kernel, const SampleRows& rows, const op::Store& store,
                    double* scratch, cudaStream_t stream);
void launch_rows(const RowOp& op, const RowBuffers& rows, cudaStream_t stream);

/// A transform's weights. The tables have a row for each possible ZPD, and are null if too large.
struct Weights {
  const op::Weigh* ops;
  int op_count;
  int first_zpd;
  /// `pitch` weights a row, 0 past the samples.
  float* main;
  int pitch;
  /// 2 * phase_reach + 1 weights a row, centred on the ZPD.
  float* phase;
  int phase_reach;
};

void launch_fill_weights(const Weights& weights, int samples, int zpd_count, cudaStream_t stream);

/// What a TransformKernel does before the FFT. It takes uint16, int16 and float32 rows.
struct BeforeFft {
  /// A SampleKernel has already set the flags, removed the mean and found the ZPD.
  bool has_zpd_and_flags;
  bool remove_mean;
  op::FindZpd find;
  /// Rounded outwards, so that they compare with any float as the exact levels do.
  float saturated_low;
  float saturated_high;
  Weights weights;
  bool has_phase;
  int length;
  float scale;
};

/// What it does after the FFT.
struct AfterFft {
  BinValue bin_value;
  int first_bin;
  int bins;
  /// The fused kernel takes the ratio too, if its table exists.
  op::Ratio ratio = {};
  bool is_last = false;
};

/// What the kernel before the FFT tells the one after it about a pixel.
struct alignas(16) Scaling {
  /// From the transform's values to the spectrum's: NaN or 0 for a pixel that has none.
  float factor;
  int zpd;
  bool phase_is_zero;
};

/// Writes each pixel's interferogram and phase segment as the real and the imaginary part of one
/// transform's input. It leaves the zero fill alone, which is why it does not rotate to the ZPD.
void launch_before_fft(const BeforeFft& before, const SampleRows& rows, float2* packed,
                       Scaling* scalings, cudaStream_t stream);

void launch_after_fft(const AfterFft& after, const float2* packed, int length,
                      const Scaling* scalings, Index pixels, float* spectra, cudaStream_t stream);

/// Takes (BeforeFft, AfterFft, SampleRows, twiddles, spectra). A block has `block.y` pixels.
struct FusedKernel {
  const void* function;
  dim3 block;
  int shared_bytes;
};

FusedKernel fused_kernel_for_integers(int samples, int length);
FusedKernel fused_kernel_for_floats(int samples, int length);

}  // namespace centerburst::cuda
