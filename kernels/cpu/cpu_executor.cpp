#include "kernels/cpu/cpu_executor.hpp"

#include <algorithm>

#include "core/stopwatch.hpp"
#include "kernels/cpu/cpu_fourier.hpp"

#include "core/prefetch.hpp"

namespace centerburst::cpu {
namespace {

void prefetch_row(const SampleRows& rows, Index pixel) {
  constexpr Index most_bytes = 64 * kibibyte;
  prefetch_bytes(static_cast<const std::byte*>(rows.data) + pixel * rows.row_bytes(),
                 std::min(rows.row_bytes(), most_bytes));
}

/// Pixels taken out of frames at once: a cache line of each frame, if the rows then stay in cache.
Index pixels_per_slice(const Program& program) {
  return std::clamp<Index>(mebibyte / program.input_bytes(), 1, 64 / program.format.bytes());
}

Index scratch_doubles(const Program& program, const KernelList& kernels) {
  const Index parts = program.format.parts();
  const Index numbers = program.samples * parts;
  Index bytes = 0;
  for (const Kernel& kernel : kernels) {
    const auto* transform = std::get_if<TransformKernel>(&kernel.work);
    if (transform != nullptr && transform->has_prologue)
      bytes = std::max(
          bytes, pixel_bytes(transform->prologue, transform->samples * parts, transform->samples));
    if (const auto* samples = std::get_if<SampleKernel>(&kernel.work))
      bytes =
          std::max(bytes, pixel_bytes(samples->ops, samples->samples * parts, samples->samples));
    if (const auto* lines = std::get_if<LineKernel>(&kernel.work))
      bytes =
          std::max(bytes, line_scratch_doubles(numbers, std::ssize(lines->ops)) * size_of<double>);
  }
  return bytes / size_of<double>;
}

}  // namespace

CpuExecutor::CpuExecutor(const Program& program, const KernelList& kernels, const SimdKernels& simd,
                         const RealFft* fft, const Shape& extent)
    : KernelExecutor(program, kernels, extent,
                     allocate_pageable(workspace_bytes(program, kernels, extent)), Memory::host),
      simd_(simd),
      scratch_(scratch_doubles(program, kernels)),
      slice_pixels_(pixels_per_slice(program)),
      slice_(allocate_pageable(slice_pixels_ * program.input_bytes())) {
  if (const auto* correlate = find_kernel<op::Correlate>(kernels)) {
    correlator_ = make_correlator(correlate->sizes, simd);
    correlator_->set_reference(correlate->reference_image());
  }
  for (Index number = 0; number < std::ssize(kernels); ++number) {
    if (const auto* transform = std::get_if<TransformKernel>(&kernels[number].work))
      transforms_.try_emplace(number, *transform, simd, *fft);
  }
}

Index CpuExecutor::bytes(const Program& program, const KernelList& kernels) {
  const auto* correlate = find_kernel<op::Correlate>(kernels);
  return scratch_doubles(program, kernels) * size_of<double> +
         pixels_per_slice(program) * program.input_bytes() +
         (correlate != nullptr ? correlator_bytes(correlate->sizes) : 0);
}

TileSeconds CpuExecutor::run(const Tile& tile) {
  const Stopwatch watch;
  run_kernels(tile);
  return {.compute = watch.seconds()};
}

void CpuExecutor::run_samples(const SampleKernel& kernel, const SampleRows& rows,
                              const op::Store& store) {
  for_each_slice(rows, [&](const SampleRows& some) {
    const PixelOrder order = kernel.pixel_order(some);
    for (Index i = 0; i < some.pixels; ++i) {
      PixelSamples pixel(some, order.pixel_at(i), scratch_.data());
      simd_.correct(kernel.load, kernel.ops, some, pixel);
      if (i + 1 < some.pixels && std::holds_alternative<op::Load>(kernel.load))
        prefetch_row(some, i + 1);
      simd_.store(store, some, pixel);
    }
  });
}

void CpuExecutor::run_lines(const LineKernel& kernel, const SampleRows& rows, void* lines) {
  simd_.run_lines(kernel, rows, lines, scratch_.data());
}

void CpuExecutor::run_map(const MapKernel& kernel, const void* input, void* output, int samples,
                          Index count) {
  simd_.run_map(kernel, input, output, samples, count);
}

void CpuExecutor::run_transform(const TransformCall& call) {
  PixelTransform& transform = transforms_.at(call.number);
  for_each_slice(call.rows,
                 [&](const SampleRows& some) { transform.run(call, some, scratch_.data()); });
}

void CpuExecutor::run_correlation(Images<const float> input, Images<float> output, Index count) {
  correlator_->run(input, output, count, {});
}

void CpuExecutor::run_rows(const RowOp& op, const RowBuffers& rows) {
  simd_.run_rows(op, rows, 0, rows.pixels);
}

void CpuExecutor::for_each_slice(const SampleRows& rows,
                                 FunctionRef<void(const SampleRows&)> visit) {
  if (rows.interleave == 1) return visit(rows);
  for (Index pixel = 0; pixel < rows.pixels;) {
    const Index column = pixel % rows.interleave;
    const Index count = std::min(slice_pixels_, rows.interleave - column);
    const auto* frames =
        static_cast<const std::byte*>(rows.data) + (pixel - column) * rows.row_bytes();
    simd_.columns_to_rows(frames + column * rows.format.bytes(), rows.format.bytes(),
                          rows.interleave, rows.samples, count, slice_.get());
    visit(rows.slice(pixel, count, slice_.get()));
    pixel += count;
  }
}

}  // namespace centerburst::cpu
