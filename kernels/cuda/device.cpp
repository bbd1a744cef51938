#include "kernels/cuda/device.hpp"

#include <fmt/core.h>

#include <map>
#include <mutex>

#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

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
  if (status == cudaSuccess && devices > 0) return std::nullopt;
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format("no NVIDIA driver for CUDA {} was found", CUDART_VERSION / 1000);
  }
  return fmt::format("no usable GPU was found: {}", cudaGetErrorString(status));
}

bool is_beyond_host(const void* address) {
  return attributes_of(address).type == cudaMemoryTypeDevice;
}

bool is_on_current_device(const void* address) {
  const cudaPointerAttributes attributes = attributes_of(address);
  return attributes.type == cudaMemoryTypeManaged ||
         (attributes.type == cudaMemoryTypeDevice && attributes.device == current_device());
}

int current_device() {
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

void wait_for(CudaStream stream) { check(cudaStreamSynchronize(stream), "finish its work"); }

}  // namespace centerburst::cuda
