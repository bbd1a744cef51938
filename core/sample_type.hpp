#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

#include "centerburst/array.hpp"
#include "core/index.hpp"

namespace centerburst {

/// Calls `visit` with a zero of the C++ type that `type` stands for.
template <class Visitor>
constexpr decltype(auto) visit_type(SampleType type, Visitor&& visit) {
  // clang-format off
  switch (type) {
    case SampleType::uint8: return visit(std::uint8_t{});
    case SampleType::int8: return visit(std::int8_t{});
    case SampleType::uint16: return visit(std::uint16_t{});
    case SampleType::int16: return visit(std::int16_t{});
    case SampleType::uint32: return visit(std::uint32_t{});
    case SampleType::int32: return visit(std::int32_t{});
    case SampleType::uint64: return visit(std::uint64_t{});
    case SampleType::int64: return visit(std::int64_t{});
    case SampleType::float32: return visit(float{});
    case SampleType::float64: break;
  }
  // clang-format on
  return visit(double{});
}

constexpr Index bytes_of(SampleType type) { return SampleFormat{type}.bytes(); }

/// Samples at or beyond these are saturated.
struct Saturation {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  /// Where either saturates.
  [[nodiscard]] constexpr Saturation within(const Saturation& other) const {
    return {low > other.low ? low : other.low, high < other.high ? high : other.high};
  }
};

/// The ends of a type's range. Floating-point samples have none. The 0 of an unsigned type is a
/// dark pixel's reading too, so it is left to the checks.
constexpr Saturation saturation_of(SampleType type) {
  return visit_type(type, []<class T>(T) {
    Saturation ends;
    if (std::is_integral_v<T>) ends.high = static_cast<double>(std::numeric_limits<T>::max());
    if (std::is_integral_v<T> && std::is_signed_v<T>)
      ends.low = static_cast<double>(std::numeric_limits<T>::lowest());
    return ends;
  });
}

std::string_view to_string(SampleType type);
std::string to_string(SampleFormat format);

}  // namespace centerburst
