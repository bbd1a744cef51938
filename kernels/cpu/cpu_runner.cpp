#include "kernels/cpu/cpu_runner.hpp"

#include <algorithm>

#include "core/stopwatch.hpp"
#include "kernels/cpu/cpu_fourier.hpp"

namespace centerburst::cpu {
namespace {

/// Pixels taken out of frames at once: a cache line of each frame, if the rows then stay in cache.
Index pixels_per_gather(const Program& program) {
  return std::clamp<Index>(mebibyte / program.input_bytes(), 1, 64 / program.format.bytes());
}

Index head_doubles(const Schedule& schedule) {
  const Program& program = schedule.program;
  return schedule.has_head() ? step::WidePixel::doubles(program.samples, program.format.parts())
                             : 0;
}

}  // namespace

CpuRunner::CpuRunner(const PreparedSchedule& prepared, const Shape& tile)
    : kernels_(prepared.kernels),
      workspace_(allocate_pageable(Relay::workspace_bytes(prepared.schedule, tile))),
      relay_(prepared.schedule, tile, workspace_.get()),
      head_scratch_(head_doubles(prepared.schedule)),
      pixels_per_gather_(pixels_per_gather(prepared.schedule.program)),
      gathered_(allocate_pageable(pixels_per_gather_ * prepared.schedule.program.input_bytes())) {
  if (const auto& correlation = prepared.schedule.correlation) {
    correlator_ = make_correlator(correlation->sizes, kernels_);
    correlator_->set_reference(correlation->reference_image());
  }
  if (!prepared.fft) return;
  for (const Chain& chain : prepared.schedule.chains)
    chains_.emplace_back(chain, kernels_, *prepared.fft);
}

Index CpuRunner::bytes(const Schedule& schedule) {
  return head_doubles(schedule) * size_of<double> +
         pixels_per_gather(schedule.program) * schedule.program.input_bytes() +
         (schedule.correlation ? correlator_bytes(schedule.correlation->sizes) : 0);
}

RunnerSeconds CpuRunner::run(const Batch& batch) {
  const Stopwatch watch;
  relay_.run(batch, *this);
  return {.compute = watch.seconds()};
}

void CpuRunner::run_head(const Head& head, const Rows& rows) {
  for_each_slice(rows,
                 [&](const Rows& some) { kernels_.run_head(head, some, head_scratch_.data()); });
}

void CpuRunner::run_chain(const ChainJob& job) {
  for_each_slice(job.rows, [&](const Rows& some) { chains_[job.chain].run(job, some); });
}

void CpuRunner::run_step(const ValueStep& step, const step::Values& values) {
  kernels_.run_step(step, values, 0, values.pixels);
}

void CpuRunner::run_correlation(Images<const float> input, Images<float> output, Index count) {
  correlator_->run(input, output, count, {});
}

void CpuRunner::for_each_slice(const Rows& rows, FunctionRef<void(const Rows&)> visit) {
  if (rows.interleave == 1) return visit(rows);
  for (Index pixel = 0; pixel < rows.pixels;) {
    const Index column = pixel % rows.interleave;
    const Index count = std::min(pixels_per_gather_, rows.interleave - column);
    const auto* frames =
        static_cast<const std::byte*>(rows.data) + (pixel - column) * rows.row_bytes();
    kernels_.columns_to_rows(frames + column * rows.format.bytes(), rows.format.bytes(),
                             rows.interleave, rows.samples, count, gathered_.get());
    visit(rows.slice(pixel, count, gathered_.get()));
    pixel += count;
  }
}

}  // namespace centerburst::cpu
