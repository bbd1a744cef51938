#pragma once

// The GPU's team (see kernels/team.hpp) is a group of threads, within which threadIdx.x counts. It
// is a whole block, or one of several that each lie within a warp.

#include <type_traits>

#include "kernels/cuda/launches.hpp"

namespace centerburst::cuda {

inline constexpr unsigned whole_warp = 0xffffffff;

/// The value that the lane `distance` away holds, for any plain type.
template <class T>
__device__ inline T exchange(T value, int distance, unsigned lanes = whole_warp) {
  auto words = bits_as<Registers<unsigned, sizeof(T) / 4>>(value);
  unrolled<sizeof(T) / 4>([&](int i) { words[i] = __shfl_xor_sync(lanes, words[i], distance); });
  return bits_as<T>(words);
}

/// Asks for memory that will be read soon. A thread takes every `threads`-th line of it.
__device__ inline void prefetch(const void* memory, int bytes, int threads) {
  constexpr int line_bytes = 128;
  CENTERBURST_KEEP_LOOP
  for (int offset = threadIdx.x * line_bytes; offset < bytes; offset += threads * line_bytes)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const char*>(memory) + offset));
}

/// Applies a function to values, or to each pair of elements if they are Registers.
template <class Combine>
struct Elementwise {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return Combine{}(a, b);
  }
  template <class T, int Size>
  __device__ Registers<T, Size> operator()(Registers<T, Size> a, Registers<T, Size> b) const {
    unrolled<Size>([&](int k) { a[k] = Combine{}(a[k], b[k]); });
    return a;
  }
};

struct Plus {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

struct TidyPlus {
  __device__ Precise operator()(Precise a, Precise b) const { return tidied(a + b); }
};

/// Some neighbouring lanes of a warp, a power of two.
class Lanes {
 public:
  __device__ explicit Lanes(int size) : size_(size), rank_(threadIdx.x & (size - 1)) {}

  [[nodiscard]] __device__ bool is_leader() const { return rank_ == 0; }

  [[nodiscard]] __device__ unsigned mask() const {
    if (size_ == warp_size) return whole_warp;
    const unsigned lane = (threadIdx.y * blockDim.x + threadIdx.x) % warp_size;
    return ((1U << size_) - 1) << (lane - rank_);
  }

  template <class Body>
  __device__ void each(int count, const Body& body) const {
#pragma unroll 2
    for (int i = rank_; i < count; i += size_) body(i);
  }

  template <class Term>
  __device__ auto sum_of_products(int count, float bound, const Term& term) const {
    constexpr int size = sizeof(term(0)) / sizeof(Summand);
    Registers<Precise, size> total{};
    CENTERBURST_KEEP_LOOP
    for (int first = rank_; first < count; first += products_within_bound * size_) {
      const int end = min(first + products_within_bound * size_, count);
      Registers<BoundedSum, size> some;
      unrolled<size>([&](int k) { some[k] = BoundedSum(bound); });
      int i = first;
      // The loads of a burst are under way together.
      const auto add_bursts = [&]<int Count>(Constant<Count>) {
        CENTERBURST_KEEP_LOOP
        for (; i + (Count - 1) * size_ < end; i += Count * size_) {
          Registers<Registers<Summand, size>, Count> terms;
          unrolled<Count>([&](int n) { terms[n] = term(i + n * size_); });
          unrolled<Count * size>(
              [&](int n) { some[n % size] = some[n % size] + terms[n / size][n % size]; });
        }
      };
      add_bursts(Constant<(size == 1 ? 6 : 2)>{});
      add_bursts(Constant<1>{});
      unrolled<size>([&](int k) {
        total[k] = first == rank_ ? some[k].value() : tidied(total[k] + some[k].value());
      });
    }
    return reduce(total, Elementwise<Plus>{});
  }

  template <class T, class Combine>
  __device__ T reduce(T value, const Combine& combine) const {
    const unsigned lanes = mask();
    CENTERBURST_KEEP_LOOP
    for (int distance = size_ / 2; distance > 0; distance /= 2)
      value = combine(value, exchange(value, distance, lanes));
    return value;
  }

 private:
  int size_;
  int rank_;
};

/// Room for a value from each warp of a block.
__device__ inline uint4* warp_values() {
  __shared__ Registers<uint4, 2 * max_group_size / warp_size> values;
  return values.values;
}

/// Where most of what a Group's ops read lies: in shared memory, or in that of the device.
enum class Inputs { near, far };

/// Of `FixedSize` threads, or of blockDim.x if that is 0. It then has a warp or more.
template <int FixedSize = 0, Inputs Where = Inputs::near>
struct Group {
  static constexpr int burst = 4;

  /// Its indices have 64 bits, so that their distances become part of the loads' instructions.
  template <int Count>
  struct Burst {
    int first;

    template <class Visit>
    __device__ void each(const Visit& visit) const {
      unrolled<Count>([&](int slot) { visit(slot, Index{first} + slot * size()); });
    }

    template <class Value>
    [[nodiscard]] __device__ auto load(const Value& value) const {
      Registers<decltype(value(0)), Count> values;
      each([&](int slot, Index i) { values[slot] = value(i); });
      return values;
    }
  };

  /// One that may reach past the end, where it repeats its first load.
  struct GuardedBurst {
    int first;
    int count;

    template <class Visit>
    __device__ void each(const Visit& visit) const {
      unrolled<burst>([&](int slot) {
        if (slot == 0 || first + slot * size() < count) visit(slot, first + slot * size());
      });
    }

    template <class Value>
    [[nodiscard]] __device__ auto load(const Value& value) const {
      Registers<decltype(value(0)), burst> values;
      unrolled<burst>([&](int slot) {
        values[slot] = value(first + slot * size() < count ? first + slot * size() : first);
      });
      return values;
    }
  };

  __device__ static int size() { return FixedSize > 0 ? FixedSize : blockDim.x; }
  __device__ static bool is_leader() { return threadIdx.x == 0; }

  __device__ static void sync() {
    if (size() > warp_size) {
      __syncthreads();
    } else {
      __syncwarp(lanes_in_warp());
    }
  }

  template <class Body>
  __device__ static void each(int count, const Body& body) {
    CENTERBURST_KEEP_LOOP
    for (int i = threadIdx.x; i < count; i += size()) body(i);
  }

  template <class Body>
  __device__ static void in_bursts(int count, const Body& body) {
    int first = threadIdx.x;
    if constexpr (Where == Inputs::far) {
      // Each of the last few would wait for memory on its own.
      CENTERBURST_KEEP_LOOP
      for (; first + size() < count; first += burst * size()) body(GuardedBurst{first, count});
      if (first < count) body(Burst<1>{first});
    } else {
      CENTERBURST_KEEP_LOOP
      for (; first + (burst - 1) * size() < count; first += burst * size())
        body(Burst<burst>{first});
      CENTERBURST_KEEP_LOOP
      for (; first < count; first += size()) body(Burst<1>{first});
    }
  }

  template <class T, class Value>
  __device__ static void fill(T* out, int count, const Value& value) {
    in_bursts(count, [&](const auto& some) {
      const auto values = some.load(value);
      some.each([&](int slot, Index i) { out[i] = values[slot]; });
    });
  }

  template <class Change>
  __device__ static MagnitudeBits replace(Precise* x, int count, const Change& change) {
    MagnitudeBits peak = 0;
    in_bursts(count, [&](const auto& some) {
      auto values = some.load([&](int i) { return x[i]; });
      change(values, [&](const auto& value) { return some.load(value); });
      some.each([&](int slot, int i) {
        x[i] = values[slot];
        peak = greater(peak, magnitude_bits(values[slot]));
      });
    });
    return reduce(peak, Greater{});
  }

  template <class Body>
  __device__ static void split(int count, const Body& body) {
    // Four pairs of floats fill a sector of memory.
    int width = min(size(), 4);
    while (width < min(size(), warp_size) && 2 * width * Index{count} <= size()) width *= 2;
    const int shift = __ffs(width) - 1;
    CENTERBURST_KEEP_LOOP
    for (int i = threadIdx.x >> shift; i < count; i += size() >> shift) body(Lanes(width), i);
  }

  template <class Term>
  __device__ static auto sum(int count, const Term& term) {
    decltype(term(0)) own{};
    in_bursts(count, [&](const auto& some) {
      auto terms = some.load(term);
      some.each([&](int slot, int /*i*/) {
        if (slot > 0) terms[0] = Elementwise<Plus>{}(terms[0], terms[slot]);
      });
      // A short row has too few terms to lose digits.
      own = FixedSize > 0 ? Elementwise<Plus>{}(own, terms[0])
                          : Elementwise<TidyPlus>{}(own, terms[0]);
    });
    return reduce(own, Elementwise<Plus>{});
  }

  /// Its bursts are long, and the last is filled up with repeats, as `term` may wait for memory.
  template <class Term>
  __device__ static auto max(int count, const Term& term) {
    constexpr int length = 8;
    int first = threadIdx.x;
    auto own = lowest(decltype(term(0)){});
    const auto take = [&](const auto& index) {
      unrolled<length>([&](int n) { own = Elementwise<Greater>{}(term(index(n)), own); });
    };
    CENTERBURST_KEEP_LOOP
    for (; first + (length - 1) * size() < count; first += length * size())
      take([&](int n) { return Index{first} + n * size(); });
    if (first < count)
      take([&](int n) { return first + n * size() < count ? first + n * size() : first; });
    return reduce(own, Elementwise<Greater>{});
  }

  template <class Term>
  __device__ static int first_max(int count, const Term& term) {
    struct Peak {
      float height;
      int at;
    };
    Peak own{-INFINITY, 0};
    in_bursts(count, [&](const auto& some) {
      const auto heights = some.load(term);
      some.each([&](int slot, int i) {
        if (heights[slot] > own.height) own = {heights[slot], i};
      });
    });
    return reduce(own,
                  [](Peak a, Peak b) {
                    return b.height > a.height || (b.height == a.height && b.at < a.at) ? b : a;
                  })
        .at;
  }

  template <class T, class Combine>
  __device__ static T reduce(T value, const Combine& combine) {
    value = reduce_lanes(value, FixedSize > 0 ? lesser(FixedSize, warp_size) : warp_size, combine);
    if (size() <= warp_size) return value;
    static_assert(sizeof(T) <= 2 * sizeof(uint4));
    T* of_warp = reinterpret_cast<T*>(warp_values());
    const int warps = size() / warp_size;
    __syncthreads();
    if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = value;
    __syncthreads();
    return reduce_lanes(of_warp[threadIdx.x & (warps - 1)], warps, combine);
  }

 private:
  __device__ static unsigned lanes_in_warp() {
    return FixedSize > 0 && FixedSize < warp_size ? Lanes(FixedSize).mask() : whole_warp;
  }

  template <class T>
  __device__ static T lowest(T /*zero*/) {
    if constexpr (std::is_floating_point_v<T>) {
      return -INFINITY;
    } else {
      return std::is_signed_v<T> ? static_cast<T>(std::make_unsigned_t<T>{1} << (8 * sizeof(T) - 1))
                                 : 0;
    }
  }
  template <class T, int Size>
  __device__ static Registers<T, Size> lowest(Registers<T, Size> all) {
    unrolled<Size>([&](int k) { all[k] = lowest(all[k]); });
    return all;
  }

  template <class T, class Combine>
  __device__ static T reduce_lanes(T value, int count, const Combine& combine) {
#if __CUDA_ARCH__ >= 800
    // From Ampere on, a warp's largest integer takes one instruction.
    constexpr bool seeks_largest =
        std::is_same_v<Combine, Greater> || std::is_same_v<Combine, Elementwise<Greater>>;
    if constexpr (seeks_largest && (FixedSize == 0 || FixedSize >= warp_size)) {
      if constexpr (std::is_same_v<T, int>) return __reduce_max_sync(whole_warp, value);
      if constexpr (std::is_same_v<T, Registers<int, 2>>)
        return {{__reduce_max_sync(whole_warp, value[0]), __reduce_max_sync(whole_warp, value[1])}};
    }
#endif
    const unsigned lanes = lanes_in_warp();
    for (int distance = count / 2; distance > 0; distance /= 2)
      value = combine(value, exchange(value, distance, lanes));
    return value;
  }
};

/// The pixel of a group, in a kernel that a GroupLaunch has started.
__device__ inline Index group_pixel() { return Index{blockIdx.x} * blockDim.y + threadIdx.y; }

/// Applies the ops of a list to a pixel for as long as it is usable.
template <class Team>
__device__ inline void correct(const SampleOpList& ops, PixelSamples& pixel) {
  ops.for_each([&](const auto& op, int /*width*/) {
    Team::sync();
    if (pixel.is_usable()) op.template run<Team>(pixel);
  });
  Team::sync();
}

}  // namespace centerburst::cuda
