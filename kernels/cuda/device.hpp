#pragma once

// The GPU and its memory, without CUDA's headers.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "centerburst/execution.hpp"
#include "core/box.hpp"
#include "kernels/sweep_verdict.hpp"

namespace centerburst::cuda {

/// Why the backend cannot run here, or nothing if it can. Does not create a context.
std::optional<std::string> why_unavailable();

/// Whether kernels on the current GPU can use the address as their own. There must be one.
bool is_on_current_device(const void* address);
/// Whether the address is a GPU's, which the host cannot read.
bool is_beyond_host(const void* address);

/// Whether the address is host memory that the GPU can fetch from by itself.
bool is_pinned(const void* address);

/// The calling thread's GPU, on which all else here acts.
int current_device();
/// Of the visible ones; 0 without a driver.
int device_count();
std::string device_name(int device);
void use_device(int device);

using DeviceBuffer = std::unique_ptr<std::byte, void (*)(std::byte*)>;

/// A copy of `values`, or zeros if that is null, ready for any stream.
DeviceBuffer allocate_on_device(Index bytes, const void* values = nullptr);
/// From a pool, for work on the default stream. Freeing it waits for all work on the GPU, since
/// another library may have had it.
DeviceBuffer borrow_from_pool(Index bytes);
/// As copy_overlap, but either side may lie on the host or on the device.
void enqueue_copy_overlap(const Box& source, const void* from, const Box& target, void* to,
                          Index element_bytes, CudaStream stream);

inline void enqueue_bytes(const void* from, void* to, Index bytes, CudaStream stream) {
  enqueue_copy_overlap(Box::whole({bytes}), from, Box::whole({bytes}), to, 1, stream);
}

/// The calling thread's own, which needs no owner.
CudaStream stream_of_thread();
void wait_for(CudaStream stream);
/// Waits for the work on all streams.
void wait_for_device();

/// What a tile in device memory has given, and where the digest of that goes; see
/// pipeline/digest.hpp.
struct DigestRequest {
  const float* spectra;
  Index pixel_floats;
  Index pixels;
  const std::uint32_t* flags;
  const std::int32_t* zpd;
  /// For each sampled pixel, its position among the flags and among the ZPDs.
  const Index* positions;
  int sampled_pixels;
  std::int32_t* digest;
  /// The ZPDs are taken from the first of these sweeps that is kept. They lie so far apart.
  const SweepVerdict* verdicts;
  int sweeps;
  Index sweep_stride;
};

void enqueue_digest(const DigestRequest& request, CudaStream stream);

}  // namespace centerburst::cuda
