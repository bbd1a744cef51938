#pragma once

// Vectors of the width that this translation unit is compiled for. Wider ones would be emulated
// at a fraction of the speed.

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "core/index.hpp"
#include "kernels/butterfly.hpp"

namespace centerburst::cpu::CENTERBURST_ISA {

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

template <class T, int Count>
struct VectorOf {
  using Type [[gnu::vector_size(Count * sizeof(T))]] = T;
};

template <class T, int Count = vector_bytes / sizeof(T)>
using Vector = typename VectorOf<T, Count>::Type;

template <class V>
inline constexpr int lanes_of = sizeof(V) / sizeof(std::declval<V>()[0]);

using Floats = Vector<float>;
using Complexes = Cartesian<Floats>;

inline constexpr int lanes = lanes_of<Floats>;
/// Floats in a complex vector.
inline constexpr Index complex_floats = Index{2} * lanes;

template <class V>
CENTERBURST_INLINE V load(const void* memory) {
  V vector;
  std::memcpy(&vector, memory, sizeof vector);
  return vector;
}

template <class V>
CENTERBURST_INLINE void store(void* memory, V vector) {
  std::memcpy(memory, &vector, sizeof vector);
}

CENTERBURST_INLINE Complexes load_complexes(const float* buffer, Index position) {
  const float* memory = buffer + position * complex_floats;
  return {load<Floats>(memory), load<Floats>(memory + lanes)};
}

CENTERBURST_INLINE void store_complexes(float* buffer, Index position, Complexes value) {
  float* memory = buffer + position * complex_floats;
  store(memory, value.re);
  store(memory + lanes, value.im);
}

/// Lane l of the result is lane source(l) of a and b laid end to end.
template <int Count = 0, class V, class Source>
CENTERBURST_INLINE auto shuffle(V a, V b, Source /*source*/) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return __builtin_shufflevector(a, b, Source{}(Lane)...);
  }
  (std::make_integer_sequence<int, (Count > 0 ? Count : lanes_of<V>)>{});
}

template <class V>
CENTERBURST_INLINE V reversed(V vector) {
  return shuffle(vector, vector, [](int lane) { return lanes_of<V> - 1 - lane; });
}

/// a0 b0 a1 b1 ... from the first (0) or the second (1) halves.
template <int Half, class V>
CENTERBURST_INLINE V zip(V a, V b) {
  return shuffle(a, b,
                 [](int lane) { return (Half * lanes_of<V> + lane) / 2 + lane % 2 * lanes_of<V>; });
}

/// In each group of four lanes, the even (0) or the odd (1) lanes of a and then of b.
template <int Parity>
CENTERBURST_INLINE Floats alternate(Floats a, Floats b) {
  return shuffle(a, b, [](int lane) {
    return (lane % 4 < 2 ? 0 : lanes) + lane / 4 * 4 + lane % 2 * 2 + Parity;
  });
}

CENTERBURST_INLINE void store_interleaved(float* memory, Complexes value) {
  store(memory, zip<0>(value.re, value.im));
  store(memory + lanes, zip<1>(value.re, value.im));
}

/// Exchanges blocks of `Distance` lanes, and then ever larger ones, across the diagonal.
template <int Distance>
CENTERBURST_INLINE void exchange_blocks(Registers<Floats, lanes>& rows) {
  if constexpr (Distance < lanes) {
    unrolled<lanes>([&](int row) {
      if ((row & Distance) != 0) return;
      const Floats a = rows[row];
      const Floats b = rows[row + Distance];
      rows[row] =
          shuffle(a, b, [](int l) { return (l & Distance) != 0 ? lanes + l - Distance : l; });
      rows[row + Distance] =
          shuffle(a, b, [](int l) { return (l & Distance) != 0 ? lanes + l : l + Distance; });
    });
    exchange_blocks<2 * Distance>(rows);
  }
}

CENTERBURST_INLINE void transpose(Registers<Floats, lanes>& rows) {
  unrolled<lanes / 4>([&](int group) {
    const int row = 4 * group;
    const Floats even_upper = alternate<0>(rows[row], rows[row + 1]);
    const Floats odd_upper = alternate<1>(rows[row], rows[row + 1]);
    const Floats even_lower = alternate<0>(rows[row + 2], rows[row + 3]);
    const Floats odd_lower = alternate<1>(rows[row + 2], rows[row + 3]);
    rows[row] = alternate<0>(even_upper, even_lower);
    rows[row + 1] = alternate<0>(odd_upper, odd_lower);
    rows[row + 2] = alternate<1>(even_upper, even_lower);
    rows[row + 3] = alternate<1>(odd_upper, odd_lower);
  });
  exchange_blocks<4>(rows);
}

/// Combines all lanes into one value.
template <class V, class Combine>
CENTERBURST_INLINE auto reduce(V vector, const Combine& combine) {
  constexpr int half = lanes_of<V> / 2;
  if constexpr (sizeof(V) > 16) {
    return reduce(combine(shuffle<half>(vector, vector, [](int lane) { return lane; }),
                          shuffle<half>(vector, vector, [](int lane) { return lane + half; })),
                  combine);
  } else {
    unrolled<__builtin_ctz(lanes_of<V>)>([&](auto step) {
      using Step = decltype(step);
      vector =
          combine(vector, shuffle(vector, vector, [](int l) { return l ^ (half >> Step::value); }));
    });
    return +vector[0];
  }
}

/// One bit for each byte of a comparison's result.
template <class V>
CENTERBURST_INLINE std::uint64_t byte_mask(V comparison) {
#if defined(__AVX512F__)
  return _mm512_movepi8_mask(reinterpret_cast<__m512i>(comparison));
#elif defined(__AVX2__)
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(reinterpret_cast<__m256i>(comparison)));
#elif defined(__SSE2__)
  return _mm_movemask_epi8(reinterpret_cast<__m128i>(comparison));
#else
  const auto bytes = reinterpret_cast<Vector<std::uint8_t> >(comparison);
  std::uint64_t mask = 0;
  for (int byte = 0; byte < vector_bytes; ++byte) mask |= (bytes[byte] & 1U) << byte;
  return mask;
#endif
}

/// Loads as many 16-bit integers as a vector holds floats.
template <class T>
CENTERBURST_INLINE Floats load_as_floats(const T* memory) {
  using Integers = Vector<std::int32_t>;
  // GCC's generic conversion goes through two half-width vectors.
#if defined(__AVX512F__)
  const auto narrow = load<__m256i>(memory);
  const __m512i wide = std::is_signed_v<T> ? _mm512_maskz_cvtepi16_epi32(0xffff, narrow)
                                           : _mm512_maskz_cvtepu16_epi32(0xffff, narrow);
#elif defined(__AVX2__)
  const auto narrow = load<__m128i>(memory);
  const __m256i wide =
      std::is_signed_v<T> ? _mm256_cvtepi16_epi32(narrow) : _mm256_cvtepu16_epi32(narrow);
#else
  const Integers wide = __builtin_convertvector(load<Vector<T, lanes> >(memory), Integers);
#endif
  return __builtin_convertvector(reinterpret_cast<Integers>(wide), Floats);
}

/// scale * value / sqrt(x), from the processor's estimate and one step of Newton's method.
CENTERBURST_INLINE Floats over_sqrt(float scale, Floats value, Floats x) {
#if defined(__AVX512F__)
  const Floats estimate = _mm512_maskz_rsqrt14_ps(0xffff, x);
#elif defined(__AVX2__)
  const Floats estimate = _mm256_rsqrt_ps(x);
#elif defined(__SSE2__)
  const Floats estimate = _mm_rsqrt_ps(x);
#else
  Floats estimate{};
  for (int lane = 0; lane < lanes; ++lane) estimate[lane] = 1 / __builtin_sqrtf(x[lane]);
#endif
  return (value * estimate) * (1.5F * scale - 0.5F * scale * (x * estimate * estimate));
}

}  // namespace centerburst::cpu::CENTERBURST_ISA
