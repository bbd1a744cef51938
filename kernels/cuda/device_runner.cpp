#include "kernels/cuda/device_runner.hpp"

#include <algorithm>

namespace centerburst::cuda {
namespace {

constexpr Index slice_samples = Index{1} << 24;

}  // namespace

DeviceRunner::DeviceRunner(const DeviceProgram& program, Index expected_pixels)
    : program_(program),
      slice_pixels_(
          std::clamp<Index>(slice_samples / program.program().samples, 1, expected_pixels)),
      rows_(allocate_device<std::byte>(slice_pixels_ * program.program().input_bytes())) {
  if (program.head()) {
    head_scratch_ = allocate_device<double>(slice_pixels_ * program.program().samples);
    head_output_ = allocate_device<float>(slice_pixels_ * program.program().samples);
  }
  if (const auto& front = program.front(); front && !program.fused())
    cufft_.emplace(*front, program.back(), program.program().passes, expected_pixels);
}

void DeviceRunner::enqueue(const Batch& batch, cudaStream_t stream) {
  const Program& program = program_.program();
  const bool uses_buffers = batch.interleave > 1 || program_.head();
  const Index step = uses_buffers ? slice_pixels_ : batch.pixels;
  for (Index first = 0; first < batch.pixels; first += step) {
    Rows rows{static_cast<const std::byte*>(batch.samples) + first * program.input_bytes(),
              program.sample_type,
              static_cast<int>(program.samples),
              std::min(step, batch.pixels - first),
              batch.zpd + first,
              batch.flags + first};
    if (batch.interleave > 1) {
      launch_columns_to_rows(batch.samples, bytes_of(rows.type), rows.samples, batch.interleave,
                             first, rows.pixels, rows_.get(), stream);
      rows.data = rows_.get();
    }
    enqueue_rows(rows, batch.spectra + first * program.output_floats, stream);
  }
}

void DeviceRunner::enqueue_rows(Rows rows, float* spectra, cudaStream_t stream) {
  const auto& front = program_.front();
  if (const auto& head = program_.head()) {
    launch_head(*head, rows, head_scratch_.get(), front ? head_output_.get() : spectra, stream);
    rows.data = head_output_.get();
    rows.type = SampleType::float32;
  }
  if (cufft_) cufft_->enqueue(rows, spectra, stream);
  if (const auto& fused = program_.fused(); fused && front) {
    // The transform cannot be told from the rest of this kernel, so a pass repeats all of it.
    for (Index pass = 0; pass < program_.program().passes; ++pass) {
      fused->enqueue(*front, program_.back(), rows, spectra, stream);
    }
  }
}

}  // namespace centerburst::cuda
