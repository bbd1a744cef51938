#include "kernels/cuda/runtime.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "kernels/cuda/device.hpp"

namespace centerburst::cuda {
namespace {

/// The most shared memory that a kernel with a dynamic part declares for itself.
constexpr int static_shared_bytes = 3584;

int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, current_device()), "describe itself");
  return value;
}

}  // namespace

DeviceLimits::DeviceLimits(std::optional<Index> shared_cap_bytes)
    : multiprocessors(device_attribute(cudaDevAttrMultiProcessorCount)),
      block_shared_bytes(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)),
      multiprocessor_shared_bytes(device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor)) {
  const auto excess = static_cast<int>(
      std::max<Index>(block_shared_bytes - shared_cap_bytes.value_or(block_shared_bytes), 0));
  block_shared_bytes -= excess;
  multiprocessor_shared_bytes -= excess;
}

int DeviceLimits::most_dynamic_bytes() const { return block_shared_bytes - static_shared_bytes; }

Index DeviceLimits::resident_blocks(Index dynamic_bytes) const {
  // What a single block cannot have is the share that the driver takes of each.
  const int overhead = multiprocessor_shared_bytes - most_dynamic_bytes();
  return multiprocessor_shared_bytes / (dynamic_bytes + overhead);
}

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would be blamed for it.
  const std::string cause =
      fmt::format("the GPU failed to {}: {}", action, cudaGetErrorString(status));
  if (status == cudaErrorMemoryAllocation) throw DeviceMemoryError(cause);
  throw DeviceError(
      cause, status == cudaErrorNoKernelImageForDevice
                 ? "Build again with -DCMAKE_CUDA_ARCHITECTURES=native, or use --backend cpu."
                 : "Use --backend cpu to run without it.");
}

void* allocate_device_bytes(Index bytes) {
  if (bytes == 0) return nullptr;
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "allocate memory");
  DeviceArray<void> owner(memory);
  check(cudaMemset(memory, 0, bytes), "clear memory");
  check(cudaStreamSynchronize(nullptr), "clear memory");
  return owner.release();
}

void copy_to_device(void* target, const void* source, Index bytes) {
  if (bytes == 0) return;
  check(cudaMemcpy(target, source, bytes, cudaMemcpyHostToDevice), "receive a table");
  // From pageable memory, cudaMemcpy may return before the transfer ends.
  check(cudaStreamSynchronize(nullptr), "receive a table");
}

void enqueue_copy(void* target, const void* source, Index bytes, cudaStream_t stream) {
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream), "copy data");
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return Stream(stream);
}

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "create an event");
  return Event(event);
}

void order_streams(cudaStream_t leading, const Event& event, cudaStream_t waiting) {
  check(cudaEventRecord(event.get(), leading), "order its work");
  check(cudaStreamWaitEvent(waiting, event.get()), "order its work");
}

double seconds_between(const Event& start, const Event& end) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), "time its work");
  return milliseconds / 1e3;
}

}  // namespace centerburst::cuda
