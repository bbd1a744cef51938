#include "bindings/cpp/arrays.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/error.hpp"
#include "core/sample_type.hpp"
#include "kernels/cuda/device.hpp"

namespace centerburst {
namespace {

std::string spell(std::span<const Index> leading, std::span<const Index> trailing = {}) {
  Shape shape(leading.begin(), leading.end());
  std::ranges::copy(trailing, std::back_inserter(shape));
  return shape.empty() ? "a single value" : to_string(shape);
}

std::uintptr_t address_of(const ConstArray& array) {
  return reinterpret_cast<std::uintptr_t>(array.data());
}

}  // namespace

Index NamedArray::count() const {
  return std::reduce(array.shape().begin(), array.shape().end(), Index{1}, std::multiplies());
}

void NamedArray::check_memory(BackendKind backend) const {
  check_layout(name, array.format(), array.shape());
  const bool is_on_device = array.memory() == Memory::device;
  if (is_on_device && backend != BackendKind::cuda)
    fail(ErrorKind::input, "{} lies in device memory, which needs the cuda backend.", name);
  if (count() == 0) return;
  if (array.data() == nullptr) fail(ErrorKind::input, "{} is a null pointer.", name);
  const Index alignment = is_on_device ? array.format().bytes() : bytes_of(array.format().type);
  if (address_of(array) % alignment != 0)
    fail(ErrorKind::input, "{} must start at a multiple of {} bytes.", name, alignment);
  if (backend != BackendKind::cuda) return;
  const auto* first = static_cast<const std::byte*>(array.data());
  if (!is_on_device && cuda::is_beyond_host(first))
    fail(ErrorKind::input, "{} is given as host memory, but lies on a GPU.", name);
  if (is_on_device &&
      !(cuda::is_on_current_device(first) && cuda::is_on_current_device(first + bytes() - 1))) {
    fail(ErrorKind::input,
         "{} is given as device memory, but not all of it lies on the current GPU.", name);
  }
}

void NamedArray::require_host_memory() const {
  if (array.memory() != Memory::host) fail(ErrorKind::input, "{} must lie in host memory.", name);
  check_memory(BackendKind::cpu);
}

void NamedArray::require_format(SampleFormat format) const {
  if (array.format() != format)
    fail(ErrorKind::input, "{} is {}, and must be {}.", name, to_string(array.format()),
         to_string(format));
}

void NamedArray::require_shape(std::span<const Index> leading,
                               std::span<const Index> trailing) const {
  const auto shape = array.shape();
  if (shape.size() == leading.size() + trailing.size() &&
      std::ranges::equal(shape.first(leading.size()), leading) &&
      std::ranges::equal(shape.last(trailing.size()), trailing))
    return;
  fail(ErrorKind::input, "{} is {}, and must be {}.", name, spell(shape), spell(leading, trailing));
}

std::span<const Index> NamedArray::require_last_axes(std::span<const Index> trailing) const {
  const auto shape = array.shape();
  if (shape.size() < trailing.size() || !std::ranges::equal(shape.last(trailing.size()), trailing))
    fail(ErrorKind::input, "{} is {}, and must end in {}.", name, spell(shape), spell(trailing));
  return shape.first(shape.size() - trailing.size());
}

void NamedArray::require_apart_from(const NamedArray& other) const {
  if (array.memory() != other.array.memory())
    fail(ErrorKind::input, "{} and {} must lie in the same kind of memory.", other.name, name);
  if (address_of(array) < address_of(other.array) + other.bytes() &&
      address_of(other.array) < address_of(array) + bytes())
    fail(ErrorKind::input, "{} and {} overlap.", other.name, name);
}

void check_layout(std::string_view name, SampleFormat format, std::span<const Index> shape) {
  if (format.type < SampleType::uint8 || format.type > SampleType::float64)
    fail(ErrorKind::input, "{} has the unknown type {}.", name, static_cast<int>(format.type));
  if (shape.size() > Array::max_rank)
    fail(ErrorKind::input, "{} has more than {} axes.", name, Array::max_rank);
  double values = 1;
  for (const Index length : shape) {
    values *= static_cast<double>(std::max<Index>(length, 1));
    if (length < 0 || values > 0x1p56)
      fail(ErrorKind::input, "{} cannot have the shape {}.", name, spell(shape));
  }
}

}  // namespace centerburst
