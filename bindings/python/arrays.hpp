#pragma once

// Between DLPack's arrays and the library's.

#include <nanobind/ndarray.h>

#include <bit>

#include "bindings/python/module.hpp"
#include "centerburst/array.hpp"
#include "kernels/cuda/device.hpp"

namespace centerburst::python {

using Readable = nanobind::ndarray<nanobind::ro>;
using Writable = nanobind::ndarray<>;

ConstArray view(const Readable& array);
Array view(const Writable& array);

/// NumPy's name for the type.
std::string dtype_name(SampleFormat format);

inline CudaStream to_stream(std::uintptr_t handle) { return std::bit_cast<CudaStream>(handle); }

nanobind::tuple to_tuple(std::span<const Index> numbers);

/// A copy of an array of the engine's, on the host. Only `to_numpy` needs the GIL.
class HostCopy {
 public:
  /// For device memory, it waits for the stream.
  explicit HostCopy(const ConstArray& array, CudaStream stream = nullptr);

  /// It shares the values, and keeps them alive.
  [[nodiscard]] nanobind::object to_numpy() const;
  void copy_to(const Array& target, CudaStream stream) const;

 private:
  Layout layout_;
  std::shared_ptr<std::byte> values_;
};

/// For a library whose own arrays cannot be written to.
struct DeviceArray {
  /// `kind` is any array of the wanted type.
  DeviceArray(std::vector<std::size_t> lengths, const Readable& kind);

  /// A DLPack capsule that keeps `self` alive.
  static Writable share(nanobind::handle_t<DeviceArray> self);

  std::vector<std::size_t> shape;
  nanobind::dlpack::dtype dtype;
  int device = cuda::current_device();
  cuda::DeviceBuffer memory;
};

}  // namespace centerburst::python
