#include "bindings/python/arrays.hpp"

#include <cstring>

#include "core/error.hpp"
#include "core/host_buffer.hpp"
#include "core/sample_type.hpp"

namespace centerburst::python {
namespace {

SampleFormat format_from(nb::dlpack::dtype dtype) {
  using enum nb::dlpack::dtype_code;
  const auto code = static_cast<nb::dlpack::dtype_code>(dtype.code);
  const int bits = code == Complex ? dtype.bits / 2 : dtype.bits;
  const bool is_wide = bits == 32 || bits == 64;
  if ((code == Float || code == Complex) && is_wide)
    return {bits == 32 ? SampleType::float32 : SampleType::float64, code == Complex};
  if ((code == Int || code == UInt) && (bits == 8 || bits == 16 || is_wide))
    return {static_cast<SampleType>(2 * std::countr_zero(bits / 8U) + (code == Int ? 1 : 0))};
  throw nb::type_error("an array must hold integers, or real or complex floats of 32 or 64 bits.");
}

nb::dlpack::dtype dtype_from(SampleFormat format) {
  return visit_type(format.type, [&]<class T>(T) {
    nb::dlpack::dtype dtype = nb::dtype<T>();
    if (format.is_complex)
      dtype = {static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex), 16 * sizeof(T), 1};
    return dtype;
  });
}

void copy_values(const Layout& layout, const void* from, void* to, Memory memory,
                 CudaStream stream) {
  const Index bytes = layout.count() * layout.format.bytes();
  if (memory == Memory::host) {
    std::memcpy(to, from, bytes);
  } else {
    cuda::enqueue_bytes(from, to, bytes, stream);
    cuda::wait_for(stream);
  }
}

template <class Void, class Ndarray>
BasicArray<Void> view_as(const Ndarray& array) {
  Index stride = 1;
  for (std::size_t axis = array.ndim(); axis-- > 0; stride *= array.shape_ptr()[axis]) {
    if (array.size() > 0 && array.shape(axis) > 1 && array.stride(axis) != stride)
      fail(ErrorKind::input,
           "an array must be C-contiguous, and this one has other strides. Copy it first.");
  }
  const bool is_on_device = array.device_type() == nb::device::cuda::value ||
                            array.device_type() == nb::device::cuda_managed::value;
  return {array.data(), format_from(array.dtype()), std::span(array.shape_ptr(), array.ndim()),
          is_on_device ? Memory::device : Memory::host};
}

}  // namespace

ConstArray view(const Readable& array) { return view_as<const void>(array); }
Array view(const Writable& array) { return view_as<void>(array); }

std::string dtype_name(SampleFormat format) {
  return format.is_complex ? fmt::format("complex{}", 8 * format.bytes()) : to_string(format);
}

nb::tuple to_tuple(std::span<const Index> numbers) {
  return nb::tuple(nb::cast(std::vector(numbers.begin(), numbers.end())));
}

HostCopy::HostCopy(const ConstArray& array, CudaStream stream)
    : layout_(array.layout()),
      values_(allocate_pageable(layout_.count() * layout_.format.bytes())) {
  copy_values(layout_, array.data(), values_.get(), array.memory(), stream);
}

nb::object HostCopy::to_numpy() const {
  using Share = std::shared_ptr<std::byte>;
  const nb::capsule owner(new Share(values_),
                          [](void* share) noexcept { delete static_cast<Share*>(share); });
  const std::vector<std::size_t> shape(layout_.shape.begin(), layout_.shape.end());
  return nb::cast(nb::ndarray<nb::numpy>(values_.get(), shape.size(), shape.data(), owner, nullptr,
                                         dtype_from(layout_.format)));
}

void HostCopy::copy_to(const Array& target, CudaStream stream) const {
  copy_values(layout_, values_.get(), target.data(), target.memory(), stream);
}

DeviceArray::DeviceArray(std::vector<std::size_t> lengths, const Readable& kind)
    : shape(std::move(lengths)),
      dtype(kind.dtype()),
      memory(cuda::borrow_from_pool(static_cast<Index>(
          std::reduce(shape.begin(), shape.end(), kind.itemsize(), std::multiplies())))) {}

Writable DeviceArray::share(nb::handle_t<DeviceArray> self) {
  const auto& array = nb::cast<const DeviceArray&>(self);
  return {array.memory.get(), array.shape.size(),      array.shape.data(), self, nullptr,
          array.dtype,        nb::device::cuda::value, array.device};
}

}  // namespace centerburst::python
