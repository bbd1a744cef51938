#pragma once

// Move-only owners of CUDA's resources.

#include <cuda_runtime_api.h>

#include <memory>
#include <optional>
#include <span>
#include <type_traits>

#include "core/index.hpp"

namespace centerburst::cuda {

/// Throws a device error that says what could not be done: "The GPU failed to <action>".
void check(cudaError_t status, const char* action);

/// For right after a kernel's launch.
inline void check_launch() { check(cudaGetLastError(), "start a kernel"); }

/// Refuses a GPU for which the build has no code, before a launch finds that out.
void require_code_for_device();

/// What the current GPU offers a kernel.
struct DeviceLimits {
  /// With a cap, as if a multiprocessor had no more shared memory than that.
  explicit DeviceLimits(std::optional<Index> shared_cap_bytes = {});

  /// The shared memory that a launch can ask for.
  [[nodiscard]] int most_dynamic_bytes() const;
  /// How many blocks that ask for so much fit a multiprocessor.
  [[nodiscard]] Index resident_blocks(Index dynamic_bytes) const;

  int multiprocessors;
  int block_shared_bytes;
  int multiprocessor_shared_bytes;
};

template <auto Destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle handle) const {
    Destroy(handle);
  }
};

template <class T>
using DeviceArray = std::unique_ptr<T, Destroyer<cudaFree>>;
using Stream = std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Destroyer<cudaStreamDestroy>>;
using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Destroyer<cudaEventDestroy>>;

/// Zeroed, and ready for any stream.
void* allocate_device_bytes(Index bytes);
/// Returns when the data is ready for any stream.
void copy_to_device(void* target, const void* source, Index bytes);
/// Between any two kinds of memory.
void enqueue_copy(void* target, const void* source, Index bytes, cudaStream_t stream);

template <class T>
DeviceArray<T> allocate_device(Index size) {
  return DeviceArray<T>(static_cast<T*>(allocate_device_bytes(size * size_of<T>)));
}

template <class T>
DeviceArray<T> upload(std::span<const T> values) {
  DeviceArray<T> array = allocate_device<T>(std::ssize(values));
  copy_to_device(array.get(), values.data(), std::ssize(values) * size_of<T>);
  return array;
}

Stream make_stream();
Event make_event(unsigned flags = cudaEventDefault);
/// Makes `waiting` wait for what `leading` has been given so far.
void order_streams(cudaStream_t leading, const Event& event, cudaStream_t waiting);
double seconds_between(const Event& start, const Event& end);

}  // namespace centerburst::cuda
