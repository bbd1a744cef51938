#include "kernels/cuda/device_executor.hpp"

#include <algorithm>

#include "kernels/cuda/cuda_fourier.hpp"

namespace centerburst::cuda {
namespace {

constexpr Index slice_samples = Index{1} << 24;

}  // namespace

DeviceExecutor::DeviceExecutor(const Program& program, const KernelList& kernels,
                               const DeviceTransforms& transforms, const Shape& extent)
    : KernelExecutor(program, kernels, extent,
                     allocate_on_device(workspace_bytes(program, kernels, extent)), Memory::device),
      transforms_(transforms),
      slice_pixels_(
          std::clamp<Index>(slice_samples / program.samples, 1, program.most_pixels(0, extent))),
      slice_(allocate_device<std::byte>(slice_pixels_ * program.input_bytes())) {
  if (find_kernel<SampleKernel>(kernels) != nullptr)
    pixel_samples_ = allocate_device<double>(
        slice_pixels_ * PixelSamples::doubles(program.samples, program.format.parts()));
  if (const auto* correlate = find_kernel<op::Correlate>(kernels)) {
    correlator_ = make_correlator(correlate->sizes);
    correlator_->set_reference(correlate->reference_image());
  }
  for (const auto& [number, transform] : transforms) {
    if (!transform.fused())
      cufft_.try_emplace(number, transform.before(), transform.after(), program.passes,
                         program.most_pixels(program.zpd_level, extent));
  }
}

TileSeconds DeviceExecutor::run(const Tile& tile) {
  stream_ = tile.stream;
  run_kernels(tile);
  return {};
}

void DeviceExecutor::run_samples(const SampleKernel& kernel, const SampleRows& rows,
                                 const op::Store& store) {
  for_each_slice(rows, slice_pixels_, [&](const SampleRows& some) {
    launch_samples(kernel, some, store, pixel_samples_.get(), stream_);
  });
}

void DeviceExecutor::run_transform(const TransformCall& call) {
  const TransformKernel& kernel = call.kernel;
  const DeviceTransform& transform = transforms_.at(call.number);
  const Index width = kernel.output_floats();
  const Index most = call.rows.interleave > 1 ? slice_pixels_ : call.rows.pixels;
  if (const auto& fused = transform.fused()) {
    BeforeFft before = transform.before();
    before.find.given = kernel.find_zpd.given;
    AfterFft after = transform.after();
    after.is_last = call.is_last;
    if (kernel.ratio) after.ratio = *kernel.ratio;
    return for_each_slice(call.rows, most, [&](const SampleRows& some) {
      // The FFT cannot be told from the rest of this kernel, so a pass repeats all of it.
      for (Index pass = 0; pass < kernel.passes; ++pass)
        fused->enqueue(before, after, some, call.spectra + some.first * width, stream_);
    });
  }
  CufftPath& cufft = cufft_.at(call.number);
  for_each_slice(call.rows, most, [&](const SampleRows& some) {
    cufft.enqueue(some, kernel.find_zpd.given, call.spectra + some.first * width, stream_);
  });
  if (kernel.ratio) launch_rows(*kernel.ratio, call.in_place(), stream_);
}

void DeviceExecutor::run_correlation(Images<const float> input, Images<float> output, Index count) {
  correlator_->run(input, output, count, {Memory::device, stream_});
}

void DeviceExecutor::run_rows(const RowOp& op, const RowBuffers& rows) {
  launch_rows(op, rows, stream_);
}

void DeviceExecutor::for_each_slice(const SampleRows& rows, Index most,
                                    FunctionRef<void(const SampleRows&)> visit) {
  for (Index first = 0; first < rows.pixels; first += most) {
    const Index count = std::min(most, rows.pixels - first);
    if (rows.interleave == 1) {
      visit(rows.slice(first, count));
    } else {
      launch_columns_to_rows(rows.data, rows.format.bytes(), rows.samples, rows.interleave, first,
                             count, slice_.get(), stream_);
      visit(rows.slice(first, count, slice_.get()));
    }
  }
}

}  // namespace centerburst::cuda
