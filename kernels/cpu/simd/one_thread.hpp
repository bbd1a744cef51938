#pragma once

#include "kernels/cpu/simd/vectors.hpp"
#include "kernels/team.hpp"

namespace centerburst::cpu::CENTERBURST_ISA {

/// The CPU's team. Its loops are shaped so that the compiler vectorises them.
struct OneThread {
  static constexpr int burst = 2 * lanes;

  /// `Count` is an int or a Constant.
  template <class Count>
  struct Burst {
    int first;
    Count count;

    template <class Visit>
    CENTERBURST_INLINE void each(const Visit& visit) const {
      OneThread::each(count, [&](int slot) { visit(slot, first + slot); });
    }

    template <class Value>
    [[nodiscard]] CENTERBURST_INLINE auto load(const Value& value) const {
      Registers<decltype(value(0)), burst> values;
      if (count < burst) values = {};
      each([&](int slot, int i) { values[slot] = value(i); });
      return values;
    }
  };

  CENTERBURST_INLINE static void sync() {}
  CENTERBURST_INLINE static bool is_leader() { return true; }

  template <class T, class Combine>
  CENTERBURST_INLINE static T reduce(T value, const Combine& /*combine*/) {
    return value;
  }

  template <class Body>
  CENTERBURST_INLINE static void each(int count, const Body& body) {
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
    for (int i = 0; i < count; ++i) body(i);
  }

  template <class T, class Value>
  CENTERBURST_INLINE static void fill(T* out, int count, const Value& value) {
    each(count, [&](int i) { out[i] = value(i); });
  }

  template <class Body>
  CENTERBURST_INLINE static void in_bursts(int count, const Body& body) {
    int first = 0;
    for (; first + burst <= count; first += burst) body(Burst<Constant<burst>>{first, {}});
    if (first < count) body(Burst<int>{first, count - first});
  }

  template <class Change>
  CENTERBURST_INLINE static MagnitudeBits replace(double* x, int count, const Change& change) {
    using Doubles = Vector<double>;
    using Bits = Vector<MagnitudeBits>;
    constexpr int width = lanes_of<Doubles>;
    constexpr int vectors = burst / width;
    Bits peaks{};
    const auto take = [&](double* place, const auto& index_of) {
      const auto beside = [&](const auto& value) {
        Registers<double, burst> values;
        fill(values.values, burst, [&](int slot) { return value(index_of(slot)); });
        return bits_as<Registers<Doubles, vectors>>(values);
      };
      Registers<Doubles, vectors> values;
      unrolled<vectors>([&](int v) { values[v] = load<Doubles>(place + Index{v} * width); });
      change(values, beside);
      unrolled<vectors>([&](int v) {
        store(place + Index{v} * width, values[v]);
        peaks = greater(peaks, bits_as<Bits>(values[v]) & INT64_MAX);
      });
    };
    int first = 0;
    for (; first + burst <= count; first += burst)
      take(x + first, [&](int slot) { return first + slot; });
    if (first < count) {
      // The last sample stands in for those past the end.
      Registers<double, burst> rest;
      fill(rest.values, burst, [&](int /*slot*/) { return x[count - 1]; });
      std::memcpy(rest.values, x + first, (count - first) * sizeof(double));
      take(rest.values, [&](int slot) { return lesser(first + slot, count - 1); });
      std::memcpy(x + first, rest.values, (count - first) * sizeof(double));
    }
    return CENTERBURST_ISA::reduce(peaks, Greater{});
  }

  template <class Body>
  CENTERBURST_INLINE static void split(int count, const Body& body) {
    for (int i = 0; i < count; ++i) body(OneThread{}, i);
  }

  template <class Term>
  CENTERBURST_INLINE static auto sum(int count, const Term& term) {
    return fold(count, term, decltype(term(0)){}, [](auto a, auto b) { return a + b; });
  }

  template <class Term>
  CENTERBURST_INLINE static auto sum_of_products(int count, float /*bound*/, const Term& term) {
    return sum(count, term);
  }

  template <class Term>
  CENTERBURST_INLINE static auto max(int count, const Term& term) {
    return fold(count, term, term(0), Greater{});
  }

  template <class Term>
  CENTERBURST_INLINE static int first_max(int count, const Term& term) {
    // Only the first stretch that holds the maximum is searched.
    constexpr int stretch = 256;
    int found = 0;
    auto largest = term(0);
    for (int first = 0; first < count; first += stretch) {
      const auto own = max(lesser(stretch, count - first), [&](int i) { return term(first + i); });
      if (own > largest) largest = own, found = first;
    }
    const int count_there = lesser(stretch, count - found);
    const int from_end =
        max(count_there, [&](int i) { return term(found + i) == largest ? count_there - i : 0; });
    return found + (count_there - from_end) % count_there;
  }

 private:
  template <class Term, class T, class Combine>
  CENTERBURST_INLINE static T fold(int count, const Term& term, T start, const Combine& combine) {
    return fold(
        count, [&](int i) { return Registers<T, 1>{{term(i)}}; }, Registers<T, 1>{{start}},
        combine)[0];
  }

  /// Keeps partial results for each lane of a few vectors.
  template <class Term, class T, int Size, class Combine>
  CENTERBURST_INLINE static Registers<T, Size> fold(int count, const Term& term,
                                                    Registers<T, Size> start,
                                                    const Combine& combine) {
    using V = Vector<T>;
    constexpr int width = lanes_of<V>;
    constexpr int vectors = Size > 1 ? 2 : 4;
    Registers<Registers<V, vectors>, Size> partial;
    unrolled<Size>(
        [&](int k) { unrolled<vectors>([&](int v) { partial[k][v] = V{} + start[k]; }); });
    const auto take = [&](auto how_many, int first) {
      constexpr int ways = decltype(how_many)::value * width;
      Registers<Registers<T, ways>, Size> terms;
#pragma GCC unroll 1
#ifndef __clang__
#pragma GCC ivdep
#endif
      for (int way = 0; way < ways; ++way) {
        const Registers<T, Size> own = term(first + way);
        unrolled<Size>([&](int k) { terms[k][way] = own[k]; });
      }
      unrolled<Size>([&](int k) {
        unrolled<ways / width>(
            [&](int v) { partial[k][v] = combine(partial[k][v], load<V>(&terms[k][v * width])); });
      });
    };
    int i = 0;
    for (; i + vectors * width <= count; i += vectors * width) take(Constant<vectors>{}, i);
    for (; vectors > 1 && i + width <= count; i += width) take(Constant<1>{}, i);
    for (; i < count; ++i) {
      const Registers<T, Size> own = term(i);
      unrolled<Size>([&](int k) { start[k] = combine(start[k], own[k]); });
    }
    unrolled<Size>([&](int k) {
      unrolled<vectors, 1>([&](int v) { partial[k][0] = combine(partial[k][0], partial[k][v]); });
      start[k] = combine(start[k], T(CENTERBURST_ISA::reduce(partial[k][0], combine)));
    });
    return start;
  }
};

}  // namespace centerburst::cpu::CENTERBURST_ISA
