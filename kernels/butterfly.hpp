#pragma once

// Short forward transforms that live in registers. `Real` is a float or a vector of floats.

#include "kernels/portable.hpp"

namespace centerburst {

template <class Real>
struct Cartesian {
  Real re;
  Real im;
};

template <class Real>
CENTERBURST_INLINE Cartesian<Real> operator+(Cartesian<Real> a, Cartesian<Real> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class Real>
CENTERBURST_INLINE Cartesian<Real> operator-(Cartesian<Real> a, Cartesian<Real> b) {
  return {a.re - b.re, a.im - b.im};
}

template <class Real, class Factor>
CENTERBURST_INLINE Cartesian<Real> operator*(Cartesian<Real> a, Cartesian<Factor> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class Real>
CENTERBURST_INLINE Cartesian<Real> conjugate(Cartesian<Real> a) {
  return {a.re, -a.im};
}

/// cos(2 pi numerator / denominator), for a numerator that is not negative.
CENTERBURST_INLINE constexpr double cos_turns(int numerator, int denominator) {
  const double half_turns = 2.0 * (numerator % denominator) / denominator;
  return cos_pi(half_turns <= 1 ? half_turns : 2 - half_turns);
}

CENTERBURST_INLINE constexpr double sin_turns(int numerator, int denominator) {
  return cos_turns(4 * numerator + 3 * denominator, 4 * denominator);
}

/// Hands on even + w odd as bin K and even - w odd as bin K + Radix/2, w being exp(-2 pi i
/// K/Radix).
template <int K, int Radix, class Real, class Output>
CENTERBURST_INLINE void butterfly(Cartesian<Real> even, Cartesian<Real> odd, const Output& output) {
  using Value = Cartesian<Real>;
  if constexpr (K == 0) {
    output(Constant<K>{}, even + odd);
    output(Constant<K + Radix / 2>{}, even - odd);
  } else if constexpr (4 * K == Radix) {
    output(Constant<K>{}, Value{even.re + odd.im, even.im - odd.re});
    output(Constant<K + Radix / 2>{}, Value{even.re - odd.im, even.im + odd.re});
  } else {
    // With the cosine factored out, the butterfly is six fused multiply-adds.
    constexpr auto cosine = static_cast<float>(cos_turns(K, Radix));
    constexpr auto tangent = static_cast<float>(sin_turns(K, Radix) / cos_turns(K, Radix));
    const Real re = odd.re + tangent * odd.im;
    const Real im = odd.im - tangent * odd.re;
    output(Constant<K>{}, Value{even.re + cosine * re, even.im + cosine * im});
    output(Constant<K + Radix / 2>{}, Value{even.re - cosine * re, even.im - cosine * im});
  }
}

/// Calls output(k, bin k) for the transform of input(0) to input(Radix - 1), Radix being odd, by
/// the direct sum over pairs of mirrored inputs.
template <int Radix, class Input, class Output>
CENTERBURST_INLINE void dft_odd(const Input& input, const Output& output) {
  using Value = decltype(input(Constant<0>{}));
  constexpr int pairs = Radix / 2;
  const Value first = input(Constant<0>{});
  Value total = first;
  Registers<Value, pairs> sums;
  Registers<Value, pairs> differences;
  unrolled<pairs>([&](int n) {
    sums[n] = input(n + 1) + input(Radix - 1 - n);
    differences[n] = input(n + 1) - input(Radix - 1 - n);
    total = total + sums[n];
  });
  output(Constant<0>{}, total);
  unrolled<pairs + 1, 1>([&](auto k) {
    Value even = first;
    Value odd{};
    unrolled<pairs>([&](auto n) {
      constexpr int turns = decltype(k)::value * (decltype(n)::value + 1);
      constexpr auto cosine = static_cast<float>(cos_turns(turns, Radix));
      constexpr auto sine = static_cast<float>(sin_turns(turns, Radix));
      even = {even.re + cosine * sums[n].re, even.im + cosine * sums[n].im};
      odd = {odd.re + sine * differences[n].im, odd.im - sine * differences[n].re};
    });
    output(k, even + odd);
    output(Constant<Radix - decltype(k)::value>{}, even - odd);
  });
}

/// The same for any Radix. For a power of two, inputs from `Nonzero` on count as 0 and are not
/// read. All reads precede the first output.
template <int Radix, int Nonzero = Radix, int Stride = 1, int First = 0, class Input, class Output>
CENTERBURST_INLINE void dft(const Input& input, const Output& output) {
  using Value = decltype(input(Constant<0>{}));
  if constexpr (Radix == 1 || First + Stride >= Nonzero) {
    const Value only = input(Constant<First>{});
    unrolled<Radix>([&](auto k) { output(k, only); });
  } else if constexpr (Radix % 2 != 0) {
    dft_odd<Radix>([&](int n) { return input(First + n * Stride); }, output);
  } else {
    Registers<Value, Radix / 2> even;
    dft<Radix / 2, Nonzero, 2 * Stride, First>(input, [&](int k, Value bin) { even[k] = bin; });
    dft<Radix / 2, Nonzero, 2 * Stride, First + Stride>(input, [&](auto k, Value odd) {
      butterfly<decltype(k)::value, Radix>(even[k], odd, output);
    });
  }
}

}  // namespace centerburst
