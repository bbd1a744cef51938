#include "kernels/cuda/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>

#include "core/error.hpp"
#include "core/process_bound.hpp"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

constexpr const char* forked =
    "this process was forked from one that uses CUDA, which it then cannot do. Start it by "
    "spawning";

/// The first call notes the process, and so belongs where CUDA has started.
bool is_forked_since_start() {
  static const Index started_in = process_generation();
  return started_in != process_generation();
}

cudaPointerAttributes attributes_of(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "look at an address");
  return attributes;
}

/// The default pool is the application's to tune, and hands its memory back at every wait.
cudaMemPool_t own_pool() {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  const std::scoped_lock lock(mutex);
  cudaMemPool_t& pool = pools[current_device()];
  if (pool != nullptr) return pool;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = current_device();
  check(cudaMemPoolCreate(&pool, &properties), "make a pool of memory");
  std::uint64_t kept_bytes = 4096 * mebibyte;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
        "make a pool of memory");
  return pool;
}

}  // namespace

std::optional<std::string> why_unavailable() {
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  // Another library in the parent may have started it too.
  if (status == cudaErrorInitializationError)
    return fmt::format("CUDA could not start, as when {}", forked);
  if (status == cudaSuccess && devices > 0)
    return is_forked_since_start() ? std::optional(forked) : std::nullopt;
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format("no NVIDIA driver for CUDA {} was found", CUDART_VERSION / 1000);
  }
  return fmt::format("no usable GPU was found: {}", cudaGetErrorString(status));
}

bool is_beyond_host(const void* address) {
  return attributes_of(address).type == cudaMemoryTypeDevice;
}

bool is_pinned(const void* address) { return attributes_of(address).type == cudaMemoryTypeHost; }

bool is_on_current_device(const void* address) {
  const cudaPointerAttributes attributes = attributes_of(address);
  return attributes.type == cudaMemoryTypeManaged ||
         (attributes.type == cudaMemoryTypeDevice && attributes.device == current_device());
}

int current_device() {
  if (is_forked_since_start()) fail(ErrorKind::device, "{}.", forked);
  int device = 0;
  check(cudaGetDevice(&device), "name itself");
  return device;
}

int device_count() {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess ? devices : 0;
}

std::string device_name(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "describe itself");
  return static_cast<const char*>(properties.name);
}

void use_device(int device) { check(cudaSetDevice(device), "start"); }

DeviceBuffer allocate_on_device(Index bytes, const void* values) {
  DeviceBuffer buffer(static_cast<std::byte*>(allocate_device_bytes(bytes)),
                      [](std::byte* block) { cudaFree(block); });
  if (values != nullptr) copy_to_device(buffer.get(), values, bytes);
  return buffer;
}

DeviceBuffer borrow_from_pool(Index bytes) {
  void* memory = nullptr;
  check(cudaMallocFromPoolAsync(&memory, bytes, own_pool(), nullptr), "allocate memory");
  return {static_cast<std::byte*>(memory), [](std::byte* block) {
            cudaDeviceSynchronize();
            cudaFreeAsync(block, nullptr);
          }};
}

void enqueue_copy_overlap(const Box& source, const void* from, const Box& target, void* to,
                          Index element_bytes, CudaStream stream) {
  constexpr Index largest_pitch = std::numeric_limits<int>::max();
  // Runs at even distances make one copy of rows, since a call costs microseconds.
  ContiguousRun first{};
  Index rows = 0;
  Index source_pitch = 0;
  Index target_pitch = 0;
  const auto flush = [&] {
    void* out = static_cast<std::byte*>(to) + first.target * element_bytes;
    const void* in = static_cast<const std::byte*>(from) + first.source * element_bytes;
    const Index width = first.length * element_bytes;
    if (rows == 1) enqueue_copy(out, in, width, stream);
    if (rows > 1)
      check(cudaMemcpy2DAsync(out, target_pitch * element_bytes, in, source_pitch * element_bytes,
                              width, rows, cudaMemcpyDefault, stream),
            "copy data");
  };
  for_each_run(source, target, [&](const ContiguousRun& run) {
    if (rows == 1) {
      source_pitch = run.source - first.source;
      target_pitch = run.target - first.target;
    }
    if (rows == 0 || run.source != first.source + rows * source_pitch ||
        run.target != first.target + rows * target_pitch ||
        std::max(source_pitch, target_pitch) * element_bytes > largest_pitch) {
      flush();
      first = run;
      rows = 0;
    }
    ++rows;
  });
  flush();
}

CudaStream stream_of_thread() { return cudaStreamPerThread; }

void wait_for_device() { check(cudaDeviceSynchronize(), "finish its work"); }

void wait_for(CudaStream stream) { check(cudaStreamSynchronize(stream), "finish its work"); }

}  // namespace centerburst::cuda
