#pragma once

// The ops that the CPU shares with the GPU, on a team of one thread.

#include "kernels/cpu/simd/vectors.hpp"
#include "kernels/kernel_list.hpp"

namespace centerburst::cpu::CENTERBURST_ISA {

/// Reductions keep a value for each lane, which lets the compiler vectorise them.
struct OneThread {
  static constexpr int ways = 2 * lanes;

  CENTERBURST_INLINE static void sync() {}
  CENTERBURST_INLINE static bool is_leader() { return true; }

  template <class Body>
  CENTERBURST_INLINE static void each(int count, const Body& body) {
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
    for (int i = 0; i < count; ++i) body(i);
  }

  template <class Term>
  CENTERBURST_INLINE static auto sum(int count, const Term& term) {
    return fold(count, term, decltype(term(0)){}, [](auto a, auto b) { return a + b; });
  }

  template <class Term>
  CENTERBURST_INLINE static auto max(int count, const Term& term) {
    return fold(count, term, term(0), [](auto a, auto b) { return greater(a, b); });
  }

  template <class Term>
  CENTERBURST_INLINE static int first_max(int count, const Term& term) {
    // Only a stretch that holds a new maximum is searched.
    constexpr int stretch = 256;
    int found = 0;
    auto largest = term(0);
    for (int first = 0; first < count; first += stretch) {
      const int end = lesser(first + stretch, count);
      if (!(max(end - first, [&](int i) { return term(first + i); }) > largest)) continue;
      for (int i = first; i < end; ++i) {
        if (const auto value = term(i); value > largest) largest = value, found = i;
      }
    }
    return found;
  }

 private:
  template <class Term, class T, class Combine>
  CENTERBURST_INLINE static T fold(int count, const Term& term, T start, const Combine& combine) {
    Registers<T, ways> partial;
    for (T& value : partial.values) value = start;
    int i = 0;
    for (; i + ways <= count; i += ways) {
#pragma GCC unroll 1
      for (int way = 0; way < ways; ++way) partial[way] = combine(partial[way], term(i + way));
    }
    for (; i < count; ++i) start = combine(start, term(i));
    unrolled<__builtin_ctz(ways)>([&](int round) {
      const int half = ways >> (round + 1);
      for (int way = 0; way < half; ++way)
        partial[way] = combine(partial[way], partial[way + half]);
    });
    return combine(start, partial[0]);
  }
};

[[gnu::flatten]] inline void run_samples(const SampleKernel& kernel, const SampleRows& rows,
                                         const op::Store& store, double* scratch) {
  for (Index i = 0; i < rows.pixels; ++i) {
    const PixelSamples pixel(rows, i, scratch);
    const auto load = [&](const op::Load& op) {
      visit_type(rows.format.type, [&]<class T>(T) {
        op.run<OneThread>(pixel, static_cast<const T*>(rows.data) + i * pixel.parts * rows.samples);
      });
    };
    const auto run = [&](const auto& op) { op.template run<OneThread>(pixel); };
    std::visit(Overloaded{load, run}, kernel.load);
    for (const SampleOp& op : kernel.ops) {
      if (pixel.is_usable()) std::visit(run, op);
    }
    store.run<OneThread>(pixel);
  }
}

[[gnu::flatten]] inline void run_rows(const RowOp& any_op, const RowBuffers& rows, Index first,
                                      Index end) {
  std::visit(
      [&](const auto& op) {
        for (Index pixel = first; pixel < end; ++pixel) run_on_row<OneThread>(op, rows, pixel);
      },
      any_op);
}

}  // namespace centerburst::cpu::CENTERBURST_ISA
