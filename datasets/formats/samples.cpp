#include "datasets/formats/samples.hpp"

#include <algorithm>
#include <cstdint>

#include "core/error.hpp"
#include "core/limits.hpp"

namespace centerburst::formats {

void check_shape(const Shape& shape, const std::string& title, const std::string& key) {
  if (shape.empty() || std::ssize(shape) > limits::rank) {
    fail(ErrorKind::input, "{} has {} axes, and 1 to {} are possible. Check {}.", title,
         shape.size(), limits::rank, key);
  }
  double elements = 1;
  for (const Index length : shape)
    elements *= static_cast<double>(static_cast<std::uint64_t>(length));
  if (elements == 0 || elements > 0x1p56) {
    fail(ErrorKind::input, "{} is {} ({}). Check {}.", title,
         elements == 0 ? "empty" : "larger than any disk", to_string(shape), key);
  }
}

void swap_bytes(std::byte* samples, Index count, SampleFormat format) {
  count *= format.parts();
  visit_type(format.type, [&]<class T>(T) {
    for (Index i = 0; i < count; ++i)
      std::reverse(samples + i * size_of<T>, samples + (i + 1) * size_of<T>);
  });
}

}  // namespace centerburst::formats
