#pragma once

// The GPU and its memory, without CUDA's headers.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "centerburst/execution.hpp"
#include "core/index.hpp"

namespace centerburst::cuda {

/// Why the backend cannot run here, or nothing if it can. Does not create a context.
std::optional<std::string> why_unavailable();

/// Whether kernels on the current GPU can use the address as their own. There must be one.
bool is_on_current_device(const void* address);
/// Whether the address is a GPU's, which the host cannot read.
bool is_beyond_host(const void* address);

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
void wait_for(CudaStream stream);

}  // namespace centerburst::cuda
