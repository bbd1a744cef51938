#pragma once

// The loops over a pixel's samples. A row ends with a vector that overlaps the one before, so that
// every length runs at full width.

#include "kernels/cpu/simd/vectors.hpp"
#include "kernels/cpu/simd_kernels.hpp"

namespace centerburst::cpu::CENTERBURST_ISA {

/// Sums 16-bit samples exactly, in pairs, in 32-bit lanes.
template <class T>
struct Summer {
  /// More samples could overflow.
  static constexpr Index capacity = 32768;
  using Pair = std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>;

  Vector<Pair> sums{};

  CENTERBURST_INLINE void add(Vector<T> samples) {
    const auto pairs = reinterpret_cast<Vector<Pair>>(samples);
    sums += (std::is_signed_v<T> ? pairs << 16 >> 16 : pairs & 0xffff) + (pairs >> 16);
  }
  [[nodiscard]] CENTERBURST_INLINE double total() const {
    return reduce(sums, [](auto a, auto b) { return a + b; });
  }
};

/// Sums floating-point samples in float64.
template <class T>
requires std::is_floating_point_v<T>
struct Summer<T> {
  /// Partial sums keep the rounding of a long row small.
  static constexpr Index capacity = 4096;
  static constexpr int width = lanes_of<Vector<double>>;
  static constexpr int parts = lanes_of<Vector<T>> / width;

  Registers<Vector<double>, parts> sums{};

  CENTERBURST_INLINE void add(Vector<T> samples) {
    unrolled<parts>([&](auto part) {
      using Part = decltype(part);
      const auto some =
          shuffle<width>(samples, samples, [](int l) { return Part::value * width + l; });
      sums[part] += __builtin_convertvector(some, Vector<double>);
    });
  }
  [[nodiscard]] CENTERBURST_INLINE double total() const {
    return reduce(parts == 1 ? sums[0] : sums[0] + sums[parts - 1],
                  [](auto a, auto b) { return a + b; });
  }
};

template <class T>
[[gnu::flatten]] RowStats stats(const std::byte* row, Index count) {
  using V = Vector<T>;
  constexpr int width = lanes_of<V>;
  const auto* samples = reinterpret_cast<const T*>(row);
  if (count < width) {
    RowStats result{static_cast<double>(samples[0]), static_cast<double>(samples[0]), 0};
    for (Index i = 0; i < count; ++i) {
      const double value = samples[i];
      result = {lesser(result.min, value), greater(result.max, value), result.sum + value};
    }
    return result;
  }

  const Index whole = count / width * width;
  V low = load<V>(samples + count - width);
  V high = low;
  V lane_numbers{};
  unrolled<width>([&](int lane) { lane_numbers[lane] = static_cast<T>(lane); });
  Summer<T> summer;
  summer.add(lane_numbers >= static_cast<T>(width - (count - whole)) ? low : V{});
  double sum = 0;
  for (Index i = 0; i < whole; summer = {}) {
    for (const Index end = lesser(whole, i + Summer<T>::capacity - width); i < end; i += width) {
      const V some = load<V>(samples + i);
      low = lesser(some, low);
      high = greater(some, high);
      summer.add(some);
    }
    sum += summer.total();
  }
  return {static_cast<double>(reduce(low, [](auto a, auto b) { return lesser(a, b); })),
          static_cast<double>(reduce(high, [](auto a, auto b) { return greater(a, b); })), sum};
}

template <class T>
[[gnu::flatten]] Index find_either(const std::byte* row, Index count, double a, double b) {
  constexpr int width = lanes_of<Vector<T>>;
  const auto* samples = reinterpret_cast<const T*>(row);
  const auto first = static_cast<T>(a);
  const auto second = static_cast<T>(b);
  Index i = 0;
  for (; i + width <= count; i += width) {
    const auto some = load<Vector<T>>(samples + i);
    const std::uint64_t hits = byte_mask((some == first) | (some == second));
    if (hits != 0) return i + __builtin_ctzll(hits) / size_of<T>;
  }
  while (i < count - 1 && samples[i] != first && samples[i] != second) ++i;
  return i;
}

/// Gives a vector of (samples - mean) * gain.
template <class T>
class Centring {
 public:
  Centring(const T* samples, double mean, double gain)
      : samples_(samples),
        coarse_(static_cast<float>(mean)),
        fine_(static_cast<float>((mean - coarse_) * gain)),
        gain_(static_cast<float>(gain)) {}

  CENTERBURST_INLINE Floats operator()(Index first) const {
    if constexpr (std::is_integral_v<T>) {
      return (load_as_floats(samples_ + first) - coarse_) * gain_ - fine_;
    } else {
      return (load<Floats>(samples_ + first) - coarse_) * gain_ - fine_;
    }
  }

 private:
  const T* samples_;
  /// The mean as two floats: subtracting the first is exact under a pedestal.
  float coarse_;
  float fine_;
  float gain_;
};

template <class T>
[[gnu::flatten]] void weigh(const std::byte* row, Index count, double mean, double gain,
                            const float* weights, float* out) {
  const auto* samples = reinterpret_cast<const T*>(row);
  if (count < lanes || std::is_same_v<T, double>) {
    for (Index i = 0; i < count; ++i) {
      out[i] = static_cast<float>((samples[i] - mean) * gain) * weights[i];
    }
    return;
  }
  const Centring centred(samples, mean, gain);
  const auto weigh_vector = [&](Index i) {
    store(out + i, centred(i) * load<Floats>(weights + i));
  };
#pragma GCC unroll 2
  for (Index i = 0; i < count - lanes; i += lanes) weigh_vector(i);
  weigh_vector(count - lanes);
}

template <class T>
[[gnu::flatten]] double squares(const std::byte* row, Index count, double mean, double gain) {
  const auto* samples = reinterpret_cast<const T*>(row);
  const auto centred = [&, floats = Centring(samples, mean, gain)](Index first) {
    if constexpr (std::is_same_v<T, double>) {
      return (load<Vector<double>>(samples + first) - mean) * gain;
    } else {
      return floats(first);
    }
  };
  using V = decltype(centred(0));
  constexpr Index width = lanes_of<V>;
  constexpr int ways = 4;
  // Partial sums keep the rounding of a long row small.
  constexpr Index block = 16384;
  double total = 0;
  Index i = 0;
  while (i + width <= count) {
    const Index end = lesser(i + block, count);
    Registers<V, ways> sums{};
    const auto add = [&](int way) {
      const V some = centred(i + way * width);
      sums[way] += some * some;
    };
    for (; i + ways * width <= end; i += ways * width) unrolled<ways>(add);
    for (; i + width <= end; i += width) add(0);
    total +=
        reduce((sums[0] + sums[1]) + (sums[2] + sums[3]), [](auto a, auto b) { return a + b; });
  }
  for (; i < count; ++i) total += (samples[i] - mean) * gain * ((samples[i] - mean) * gain);
  return total;
}

template <class T>
inline constexpr SampleLoops sample_loops{stats<T>, find_either<T>, weigh<T>, squares<T>};

}  // namespace centerburst::cpu::CENTERBURST_ISA
