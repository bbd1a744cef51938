#include "kernels/cuda/device_runner.hpp"

#include <algorithm>

#include "kernels/cuda/cuda_fourier.hpp"

namespace centerburst::cuda {
namespace {

constexpr Index slice_samples = Index{1} << 24;

}  // namespace

DeviceRunner::DeviceRunner(const DeviceProgram& program, const Shape& tile)
    : program_(program),
      workspace_(allocate_device<std::byte>(Relay::workspace_bytes(program.schedule(), tile))),
      relay_(program.schedule(), tile, workspace_.get()),
      slice_pixels_(std::clamp<Index>(slice_samples / program.program().samples, 1,
                                      program.program().most_pixels(0, tile))),
      rows_(allocate_device<std::byte>(slice_pixels_ * program.program().input_bytes())) {
  const Program& source = program.program();
  if (program.schedule().has_head())
    head_scratch_ = allocate_device<double>(
        slice_pixels_ * step::WidePixel::doubles(source.samples, source.format.parts()));
  if (const auto& correlation = program.schedule().correlation) {
    correlator_ = make_correlator(correlation->sizes);
    correlator_->set_reference(correlation->reference_image());
  }
  for (const DeviceChain& chain : program.chains()) {
    std::optional<CufftPath>& path = cufft_.emplace_back();
    if (!chain.fused())
      path.emplace(chain.front(), chain.back(), source.passes,
                   source.most_pixels(source.zpd_level, tile));
  }
}

void DeviceRunner::enqueue(const Batch& batch, cudaStream_t stream) {
  stream_ = stream;
  relay_.run(batch, *this);
}

void DeviceRunner::run_head(const Head& head, const Rows& rows) {
  for_each_slice(rows, slice_pixels_,
                 [&](const Rows& some) { launch_head(head, some, head_scratch_.get(), stream_); });
}

void DeviceRunner::run_chain(const ChainJob& job) {
  const DeviceChain& chain = program_.chains()[job.chain];
  const Index width = program_.schedule().chains[job.chain].output_floats();
  const Index most = job.rows.interleave > 1 ? slice_pixels_ : job.rows.pixels;
  if (auto& cufft = cufft_[job.chain]) {
    for_each_slice(job.rows, most, [&](const Rows& some) {
      cufft->enqueue(some, job.given_zpd, job.spectra + some.first * width, stream_);
    });
    if (job.ratio != nullptr) launch_step(*job.ratio, job.in_place(width), stream_);
  } else if (const auto& fused = chain.fused()) {
    Front front = chain.front();
    front.given_zpd = job.given_zpd;
    Back back = chain.back();
    back.is_last = job.is_last;
    if (job.ratio != nullptr) back.ratio = *job.ratio;
    for_each_slice(job.rows, most, [&](const Rows& some) {
      // The transform cannot be told from the rest of this kernel, so a pass repeats all of it.
      for (Index pass = 0; pass < program_.program().passes; ++pass)
        fused->enqueue(front, back, some, job.spectra + some.first * width, stream_);
    });
  }
}

void DeviceRunner::run_step(const ValueStep& step, const step::Values& values) {
  launch_step(step, values, stream_);
}

void DeviceRunner::run_correlation(Images<const float> input, Images<float> output, Index count) {
  correlator_->run(input, output, count, residence());
}

void DeviceRunner::for_each_slice(const Rows& rows, Index most,
                                  FunctionRef<void(const Rows&)> visit) {
  for (Index first = 0; first < rows.pixels; first += most) {
    const Index count = std::min(most, rows.pixels - first);
    if (rows.interleave == 1) {
      visit(rows.slice(first, count));
    } else {
      launch_columns_to_rows(rows.data, rows.format.bytes(), rows.samples, rows.interleave, first,
                             count, rows_.get(), stream_);
      visit(rows.slice(first, count, rows_.get()));
    }
  }
}

}  // namespace centerburst::cuda
