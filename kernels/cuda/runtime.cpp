#include "kernels/cuda/runtime.hpp"

#include "core/error.hpp"

namespace centerburst::cuda {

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

double seconds_between(const Event& start, const Event& end) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), "time its work");
  return milliseconds / 1e3;
}

}  // namespace centerburst::cuda
