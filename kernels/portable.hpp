#pragma once

// Arithmetic that the CPU and the CUDA kernels share.

#include <cmath>
#include <cstring>
#include <type_traits>

// Always inlined: an out-of-line copy built for AVX-512 could be linked into the baseline's code.
#ifdef __CUDACC__
#define CENTERBURST_INLINE __host__ __device__ __forceinline__
/// For code that calls a team of threads, and so runs on the device alone there.
#define CENTERBURST_TEAM_CODE __device__ __forceinline__
/// For a loop that nvcc would unroll to no gain, in code that each fused kernel holds.
#define CENTERBURST_KEEP_LOOP _Pragma("unroll 1")
/// For a loop whose loads should be under way together.
#define CENTERBURST_UNROLL_4 _Pragma("unroll 4")
/// For a lambda so deep within others that GCC would call it, and not vectorise the loop around it.
#define CENTERBURST_INLINED
#else
#define CENTERBURST_INLINE [[gnu::always_inline]] inline
#define CENTERBURST_TEAM_CODE CENTERBURST_INLINE
#define CENTERBURST_KEEP_LOOP
#define CENTERBURST_UNROLL_4
#define CENTERBURST_INLINED __attribute__((always_inline))
#endif

namespace centerburst {

template <class T>
CENTERBURST_INLINE constexpr T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class T>
CENTERBURST_INLINE constexpr T greater(T a, T b) {
  return a > b ? a : b;
}

struct Greater {
  template <class T>
  CENTERBURST_INLINE T operator()(T a, T b) const {
    return greater(a, b);
  }
};

template <class T>
CENTERBURST_INLINE constexpr T absolute(T a) {
  return greater(a, -a);
}
CENTERBURST_INLINE float absolute(float a) { return fabsf(a); }
CENTERBURST_INLINE double absolute(double a) { return fabs(a); }

/// std::bit_cast, which is not for device code.
template <class To, class From>
CENTERBURST_INLINE To bits_as(From from) {
  static_assert(sizeof(To) == sizeof(From));
#ifdef __CUDACC__
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
#else
  return __builtin_bit_cast(To, from);
#endif
}

/// Turns the bits of a float into a signed integer that orders like it, and back.
template <class Bits>
CENTERBURST_INLINE Bits reordered(Bits bits) {
  constexpr auto all_but_sign = static_cast<Bits>(~std::make_unsigned_t<Bits>{} >> 1);
  return bits ^ (bits >> (8 * sizeof(Bits) - 1) & all_but_sign);
}

/// Loads what no kernel is writing, which lets a GPU ask for it ahead of earlier stores.
template <class T>
CENTERBURST_TEAM_CODE T read_only(const T* address) {
#ifdef __CUDACC__
  return __ldg(address);
#else
  return *address;
#endif
}

/// The same address in the device's memory. nvcc would otherwise work it out anew with each index.
template <class T>
CENTERBURST_TEAM_CODE T* held(T* address) {
#ifdef __CUDACC__
  asm("" : "+l"(address));
#endif
  return address;
}

/// cos(pi u) for u from 0 to 1, within 1e-13. Unlike std::cos it vectorises and is constexpr.
CENTERBURST_INLINE constexpr double cos_pi(double u) {
  const double x = 3.14159265358979323846 * (0.5 - u);
  const double xx = x * x;
  double series = 1.0 / 355687428096000;
  series = series * xx - 1.0 / 1307674368000;
  series = series * xx + 1.0 / 6227020800;
  series = series * xx - 1.0 / 39916800;
  series = series * xx + 1.0 / 362880;
  series = series * xx - 1.0 / 5040;
  series = series * xx + 1.0 / 120;
  series = series * xx - 1.0 / 6;
  return x + x * xx * series;
}

template <int Value>
struct Constant {
  static constexpr int value = Value;
  CENTERBURST_INLINE constexpr operator int() const { return Value; }
};

/// A loop whose counter is known at compile time, which keeps the arrays it indexes in registers.
template <int End, int Begin = 0, class Body>
CENTERBURST_INLINE void unrolled(const Body& body) {
  if constexpr (End - Begin == 1) {
    body(Constant<Begin>{});
  } else if constexpr (End > Begin) {
    unrolled<(Begin + End) / 2, Begin>(body);
    unrolled<End, (Begin + End) / 2>(body);
  }
}

/// A small array for host and device code.
template <class T, int Size>
struct Registers {
  T values[Size];  // NOLINT(*-avoid-c-arrays): std::array is not for device code

  CENTERBURST_INLINE T& operator[](int i) { return values[i]; }
  CENTERBURST_INLINE const T& operator[](int i) const { return values[i]; }
};

}  // namespace centerburst
