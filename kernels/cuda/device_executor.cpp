#include "kernels/cuda/device_executor.hpp"

#include <algorithm>

#include "kernels/cuda/cuda_fourier.hpp"
#include "kernels/cuda/device.hpp"

namespace centerburst::cuda {
namespace {

/// Enough to fill the GPU several times over.
constexpr Index slice_samples = Index{1} << 24;
/// So that one slice is transposed while another is transformed.
constexpr Index most_lanes = 2;
/// On each multiprocessor. They wait for memory while the other lane's transform computes; more
/// would only crowd it out.
constexpr int transposing_blocks = 2;

}  // namespace

DeviceExecutor::DeviceExecutor(const Program& program, const KernelList& kernels,
                               const DeviceTransforms& transforms, const DeviceLimits& limits,
                               const Shape& extent)
    : KernelExecutor(program, kernels, extent,
                     allocate_on_device(workspace_bytes(program, kernels, extent)), Memory::device),
      program_(program),
      transforms_(transforms),
      limits_(limits) {
  Index scratch_bytes = 0;
  for (const Kernel& kernel : kernels) {
    const auto* samples = std::get_if<SampleKernel>(&kernel.work);
    if (samples == nullptr) continue;
    allow_samples_shared_memory(*samples, DeviceLimits().most_dynamic_bytes());
    if (!fits_shared_memory(*samples))
      scratch_bytes = std::max(scratch_bytes, bytes_for_pixel(*samples));
  }
  const Index pixels = program.most_pixels(0, extent);
  slice_pixels_ = std::clamp<Index>(slice_samples / program.samples, 1, pixels);
  // An even number lets 16-bit samples be transposed in pairs.
  if (slice_pixels_ > 1 && slice_pixels_ < pixels) slice_pixels_ -= slice_pixels_ % 2;
  while (std::ssize(lanes_) < std::min(ceil_div(pixels, slice_pixels_), most_lanes))
    lanes_.push_back({allocate_device<std::byte>(slice_pixels_ * program.input_bytes())});
  scratch_ = allocate_device<std::byte>(slice_pixels_ * scratch_bytes);
  if (const auto* correlate = find_kernel<op::Correlate>(kernels)) {
    correlator_ = make_correlator(correlate->sizes);
    correlator_->set_reference(correlate->reference_image());
  }
  for (const auto& [number, transform] : transforms) {
    if (!transform.fused())
      cufft_.try_emplace(number, transform.before(), transform.after(),
                         std::get<TransformKernel>(kernels[number].work).samples, program.passes,
                         program.most_pixels(program.zpd_level, extent));
  }
}

TileSeconds DeviceExecutor::run(const Tile& tile) {
  stream_ = tile.stream;
  run_kernels(tile);
  return {};
}

Index DeviceExecutor::bytes_for_pixel(const SampleKernel& kernel) const {
  return pixel_bytes(kernel.ops, kernel.samples * program_.format.parts(), kernel.samples);
}

bool DeviceExecutor::fits_shared_memory(const SampleKernel& kernel) const {
  const GroupLaunch launch(static_cast<int>(kernel.samples), 1);
  return launch.block.y * bytes_for_pixel(kernel) <= limits_.most_dynamic_bytes();
}

void DeviceExecutor::run_samples(const SampleKernel& kernel, const SampleRows& rows,
                                 const op::Store& store) {
  std::byte* scratch = fits_shared_memory(kernel) ? nullptr : scratch_.get();
  const Index most = scratch != nullptr ? slice_pixels_ : rows.pixels;
  for_each_slice(rows, most, scratch == nullptr, [&](const SampleRows& some, cudaStream_t stream) {
    launch_samples(kernel, some, store, scratch, bytes_for_pixel(kernel), stream);
  });
}

void DeviceExecutor::run_lines(const LineKernel& kernel, const SampleRows& rows, void* lines) {
  launch_lines(kernel, rows, lines, stream_);
}

void DeviceExecutor::run_map(const MapKernel& kernel, const void* input, void* output, int samples,
                             Index count) {
  launch_map(kernel, input, output, samples, count, stream_);
}

void DeviceExecutor::run_transform(const TransformCall& call) {
  const DeviceTransform& transform = transforms_.at(call.number);
  const auto& fused = transform.fused();
  BeforeFft before = transform.before();
  before.find = call.kernel.find_zpd;
  before.slips = call.kernel.slips;
  for_each_slice(call.rows, call.rows.pixels, fused.has_value(),
                 [&](const SampleRows& some, cudaStream_t stream) {
                   if (fused) return fused->enqueue(before, transform.after(), call, some, stream);
                   cufft_.at(call.number)
                       .enqueue(before, some,
                                call.spectra + some.first * transform.after().floats(), stream);
                 });
}

void DeviceExecutor::run_correlation(Images<const float> input, Images<float> output, Index count) {
  correlator_->run(input, output, count, {Memory::device, stream_});
}

void DeviceExecutor::run_rows(const RowOp& op, const RowBuffers& rows) {
  launch_rows(op, rows, stream_);
}

void DeviceExecutor::for_each_slice(const SampleRows& rows, Index most, bool may_overlap,
                                    FunctionRef<void(const SampleRows&, cudaStream_t)> visit) {
  if (rows.interleave == 1) {
    for (Index first = 0; first < rows.pixels; first += most)
      visit(rows.slice(first, std::min(most, rows.pixels - first)), stream_);
    return;
  }
  const Index lanes =
      may_overlap ? std::min(std::ssize(lanes_), ceil_div(rows.pixels, slice_pixels_)) : 1;
  // The first lane works on the caller's stream.
  for (Index i = 1; i < lanes; ++i) order_streams(stream_, input_ready_, lanes_[i].stream.get());
  for (Index first = 0, turn = 0; first < rows.pixels;
       first += slice_pixels_, turn = (turn + 1) % lanes) {
    const Index count = std::min(slice_pixels_, rows.pixels - first);
    const Lane& lane = lanes_[turn];
    cudaStream_t stream = turn == 0 ? stream_ : lane.stream.get();
    std::optional<unsigned> urgent_blocks;
    if (first > 0 && lanes > 1) urgent_blocks = transposing_blocks * limits_.multiprocessors;
    launch_columns_to_rows(rows.data, rows.format.bytes(), rows.samples, rows.interleave, first,
                           count, lane.rows.get(), urgent_blocks, stream);
    visit(rows.slice(first, count, lane.rows.get()), stream);
  }
  for (Index i = 1; i < lanes; ++i) order_streams(lanes_[i].stream.get(), lanes_[i].done, stream_);
}

}  // namespace centerburst::cuda
