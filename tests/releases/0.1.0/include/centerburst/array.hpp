#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

#include "centerburst/error.hpp"

namespace centerburst {

/// The type of a sample, or of each part of a complex one, in the machine's byte order.
enum class SampleType {
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  float32,
  float64
};

/// A real sample, or a complex one as its real and then its imaginary part.
struct SampleFormat {
  SampleType type = SampleType::float32;
  bool is_complex = false;

  bool operator==(const SampleFormat&) const = default;

  [[nodiscard]] constexpr int parts() const { return is_complex ? 2 : 1; }
  [[nodiscard]] constexpr std::int64_t bytes() const {
    constexpr std::array<std::int64_t, 10> of_part{1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return parts() * of_part.at(static_cast<std::size_t>(type));
  }
};

/// The format of an integer type, of float or double, or of a std::complex of those two.
template <class T>
constexpr SampleFormat format_of() {
  using enum SampleType;
  if constexpr (std::is_integral_v<T>) {
    const int log_size = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
    return {static_cast<SampleType>(2 * log_size + (std::is_signed_v<T> ? 1 : 0))};
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return {std::is_same_v<T, float> ? float32 : float64};
  } else {
    static_assert(std::is_same_v<T, std::complex<typename T::value_type>>);
    return {format_of<typename T::value_type>().type, true};
  }
}

/// What an array holds, wherever it lies.
struct Layout {
  SampleFormat format;
  std::vector<std::int64_t> shape;

  [[nodiscard]] std::int64_t count() const {
    return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
  }
};

/// `device` is the GPU's memory, or managed memory. Pinned memory is `host`.
enum class Memory { host, device };

/// A view of the caller's memory as a dense array, its last axis the fastest.
template <class Void>
class BasicArray {
 public:
  static constexpr std::size_t max_rank = 8;

  BasicArray(Void* data, SampleFormat format, std::span<const std::int64_t> shape,
             Memory memory = Memory::host)
      : data_(data), format_(format), memory_(memory), rank_(shape.size()) {
    if (rank_ > max_rank) throw Error(ErrorKind::input, "an array has at most 8 axes.");
    for (std::size_t axis = 0; axis < rank_; ++axis) shape_[axis] = shape[axis];
  }

  template <class T>
  BasicArray(T* data, std::span<const std::int64_t> shape, Memory memory = Memory::host)
      : BasicArray(data, format_of<std::remove_const_t<T>>(), shape, memory) {}

  template <class T>
  BasicArray(T* data, std::initializer_list<std::int64_t> shape, Memory memory = Memory::host)
      : BasicArray(data, std::span(shape.begin(), shape.size()), memory) {}

  /// An Array serves as a ConstArray.
  template <class Other>
  requires std::is_convertible_v<Other*, Void*> BasicArray(const BasicArray<Other>& other)
      : BasicArray(other.data(), other.format(), other.shape(), other.memory()) {}

  [[nodiscard]] Void* data() const { return data_; }
  [[nodiscard]] SampleFormat format() const { return format_; }
  [[nodiscard]] Memory memory() const { return memory_; }
  [[nodiscard]] std::span<const std::int64_t> shape() const { return {shape_.data(), rank_}; }
  [[nodiscard]] Layout layout() const { return {format_, {shape().begin(), shape().end()}}; }

 private:
  Void* data_;
  SampleFormat format_;
  Memory memory_;
  std::size_t rank_;
  std::array<std::int64_t, max_rank> shape_{};
};

using Array = BasicArray<void>;
using ConstArray = BasicArray<const void>;

}  // namespace centerburst
