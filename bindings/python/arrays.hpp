#pragma once

// Between DLPack's arrays and the library's.

#include <nanobind/ndarray.h>

#include "centerburst/array.hpp"
#include "kernels/cuda/device.hpp"

namespace centerburst::python {

using Readable = nanobind::ndarray<nanobind::ro>;
using Writable = nanobind::ndarray<>;

ConstArray view(const Readable& array);
Array view(const Writable& array);

/// NumPy's name for the type.
std::string dtype_name(SampleFormat format);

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
