#pragma once

// Corrections subtract large levels from weak fringes, which takes more digits than float32 has.
// They work on `Precise` numbers: float64 on the CPU, and on the GPU, where float64 is mostly slow,
// a pair of floats. `Plain` is the processor's own number, for what cancels nothing afterwards.

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "kernels/portable.hpp"

namespace centerburst {

/// The number high + low, to about 47 bits. The parts may overlap after a subtraction, so only
/// their sum is fit to be compared.
struct alignas(8) FloatPair {
  float high;
  float low;

  /// For the host, which prepares the GPU's constants.
  static FloatPair split(double value) {
    const auto high = static_cast<float>(value);
    return {high, static_cast<float>(value - high)};
  }
};

#ifdef __CUDACC__

using Precise = FloatPair;
using Plain = float;

/// Knuth's sum, which also finds its own rounding error.
CENTERBURST_TEAM_CODE FloatPair exact_sum(float a, float b) {
  const float sum = a + b;
  const float b_taken = sum - a;
  return {sum, (a - (sum - b_taken)) + (b - b_taken)};
}

CENTERBURST_TEAM_CODE FloatPair operator+(FloatPair a, FloatPair b) {
  const FloatPair sum = exact_sum(a.high, b.high);
  return {sum.high, sum.low + (a.low + b.low)};
}

CENTERBURST_TEAM_CODE FloatPair operator+(FloatPair a, float b) {
  const FloatPair sum = exact_sum(a.high, b);
  return {sum.high, sum.low + a.low};
}

CENTERBURST_TEAM_CODE FloatPair operator-(FloatPair a, FloatPair b) {
  return a + FloatPair{-b.high, -b.low};
}

CENTERBURST_TEAM_CODE FloatPair operator*(FloatPair a, float b) {
  // Unlike a * b, this is never merged into the addition that follows.
  const float product = __fmul_rn(a.high, b);
  return {product, fmaf(a.low, b, fmaf(a.high, b, -product))};
}

CENTERBURST_TEAM_CODE FloatPair operator*(FloatPair a, FloatPair b) {
  const FloatPair most = a * b.high;
  return {most.high, fmaf(a.high, b.low, most.low)};
}

CENTERBURST_TEAM_CODE float plain(FloatPair a) { return a.high + a.low; }

/// The same number with parts that do not overlap. A long sum loses digits without it.
CENTERBURST_TEAM_CODE FloatPair tidied(FloatPair a) { return exact_sum(a.high, a.low); }

CENTERBURST_TEAM_CODE FloatPair operator/(FloatPair a, FloatPair b) {
  const float quotient = plain(a) / plain(b);
  return {quotient, __fdividef(plain(a - b * quotient), plain(b))};
}

CENTERBURST_TEAM_CODE FloatPair operator/(FloatPair a, float b) { return a / FloatPair{b, 0}; }

/// plain(a - b), in fewer steps.
CENTERBURST_TEAM_CODE float difference(FloatPair a, FloatPair b) {
  return (a.high - b.high) + (a.low - b.low);
}

/// a times a power of two.
CENTERBURST_TEAM_CODE FloatPair scaled(FloatPair a, float power) {
  return {a.high * power, a.low * power};
}

/// a b + rest, which is not worked out until it is added to a BoundedSum.
struct Summand {
  float a;
  float b;
  float rest;
};

CENTERBURST_TEAM_CODE Summand times(FloatPair a, float b) { return {a.high, b, a.low * b}; }
CENTERBURST_TEAM_CODE Summand times(FloatPair a, FloatPair b) {
  return {a.high, b.high, fmaf(a.high, b.low, a.low * b.high)};
}

/// A sum that stays within a known power of two, to about 44 bits of that. It stands on an offset
/// that outweighs any term, which shows each rounding error in half the steps of `exact_sum`.
class BoundedSum {
 public:
  BoundedSum() = default;
  CENTERBURST_TEAM_CODE explicit BoundedSum(float bound)
      : offset_(3 * bound), high_(offset_), low_(0) {}

  CENTERBURST_TEAM_CODE BoundedSum operator+(Summand term) const {
    BoundedSum sum = *this;
    sum.high_ = fmaf(term.a, term.b, high_);
    sum.low_ = (low_ + term.rest) + fmaf(term.a, term.b, high_ - sum.high_);
    return sum;
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE FloatPair value() const { return {high_ - offset_, low_}; }

 private:
  float offset_;
  float high_;
  float low_;
};

/// Not finite beyond float32's range, as a pair is anyway.
CENTERBURST_TEAM_CODE FloatPair within_float_range(FloatPair a) { return a; }

/// Takes the number apart with integer instructions.
CENTERBURST_TEAM_CODE FloatPair precise(double value) {
  const auto bits = bits_as<std::uint64_t>(value);
  const auto upper = static_cast<std::uint32_t>(bits >> 32);
  const std::uint32_t sign = upper & 0x80000000;
  const int exponent = static_cast<int>(upper >> 20 & 0x7ff) - 1023 + 127;
  if (exponent <= 0) return {0, 0};
  if (exponent >= 255)
    return {bits << 1 > 0x7ffULL << 53 ? NAN : bits_as<float>(sign | 0x7f800000), 0};
  const std::uint32_t power = sign | exponent << 23;
  const auto rest = static_cast<float>(static_cast<std::uint32_t>(bits) & 0x1fffffff);
  return {bits_as<float>(power | (static_cast<std::uint32_t>(bits >> 29) & 0x7fffff)),
          rest * 0x1p-52F * bits_as<float>(power)};
}

template <class T>
CENTERBURST_TEAM_CODE FloatPair precise(T value) {
  if constexpr (std::is_integral_v<T> && sizeof(T) > 2) {
    // No more bits than float32 holds go into either part, unless there are over 48.
    const T low = value & 0xffffff;
    return exact_sum(static_cast<float>(value - low), static_cast<float>(static_cast<int>(low)));
  } else {
    return {static_cast<float>(value), 0};
  }
}

#else

using Precise = double;
using Plain = double;

CENTERBURST_INLINE double plain(double a) { return a; }
CENTERBURST_INLINE double tidied(double a) { return a; }
CENTERBURST_INLINE double difference(double a, double b) { return a - b; }
using Summand = double;
CENTERBURST_INLINE double times(double a, double b) { return a * b; }

class BoundedSum {
 public:
  BoundedSum() = default;
  CENTERBURST_INLINE explicit BoundedSum(float /*bound*/) {}
  CENTERBURST_INLINE BoundedSum operator+(double term) const {
    BoundedSum sum = *this;
    sum.value_ += term;
    return sum;
  }
  [[nodiscard]] CENTERBURST_INLINE double value() const { return value_; }

 private:
  double value_ = 0;
};

/// Also for vectors.
template <class Doubles>
CENTERBURST_INLINE Doubles scaled(Doubles a, double power) {
  return a * power;
}
CENTERBURST_INLINE double within_float_range(double a) { return absolute(a) <= FLT_MAX ? a : NAN; }

template <class T>
CENTERBURST_INLINE double precise(T value) {
  return static_cast<double>(value);
}

#endif

CENTERBURST_TEAM_CODE Precise median(Precise a, Precise b, Precise c) {
  const bool a_over_b = difference(a, b) > 0;
  if (a_over_b == (difference(b, c) > 0)) return b;
  return a_over_b == (difference(a, c) > 0) ? c : a;
}

/// The last digit of a Precise, which is worth nothing, can carry a mark.
constexpr std::uint64_t mark_bit = std::uint64_t{1} << (sizeof(Plain) == 4 ? 32 : 0);

CENTERBURST_TEAM_CODE Precise with_mark(Precise a, bool mark) {
  return bits_as<Precise>((bits_as<std::uint64_t>(a) & ~mark_bit) | (mark ? mark_bit : 0));
}

CENTERBURST_TEAM_CODE bool is_marked(Precise a) {
  return (bits_as<std::uint64_t>(a) & mark_bit) != 0;
}

using MagnitudeBits = std::conditional_t<sizeof(Plain) == 4, std::int32_t, std::int64_t>;

/// Orders like |a|, with NaN above all.
CENTERBURST_TEAM_CODE MagnitudeBits magnitude_bits(Precise a) {
  return bits_as<MagnitudeBits>(absolute(plain(a)));
}

/// A power of two near `excursion`. Dividing by it is exact, and keeps squares and long sums within
/// float32 whatever the samples' unit.
CENTERBURST_TEAM_CODE float magnitude_of(float excursion) {
  const float bounded = lesser(greater(excursion, 0x1p-120F), 0x1p120F);
  return bits_as<float>(bits_as<std::uint32_t>(bounded) & 0x7f800000);
}

CENTERBURST_TEAM_CODE float inverse_magnitude_of(float excursion) {
  return bits_as<float>(0x7f000000 - bits_as<std::uint32_t>(magnitude_of(excursion)));
}

/// To two units in the last place, for a divisor under 2^126.
CENTERBURST_TEAM_CODE float quick_quotient(float dividend, float divisor) {
#ifdef __CUDACC__
  return __fdividef(dividend, divisor);
#else
  return dividend / divisor;
#endif
}

}  // namespace centerburst
