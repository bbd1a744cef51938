#pragma once

// From the last step to a pixel's output. A thread takes the butterflies j and butterflies - j,
// which between them hold every bin k together with its mirror Length - k.

#include "kernels/coarse_phase.hpp"
#include "kernels/cuda/fused/fft.cuh"

namespace centerburst::cuda::fused {

template <int Length>
struct BinWriter {
  using Transform = Fft<Length>;
  static constexpr int radix = Transform::last_radix;
  static constexpr int butterflies = Transform::butterflies;

  AfterFft after;
  Scaling scaling;
  float* spectrum;

  /// If `is_in_place`, the spectrum lies in the transform's own memory.
  __device__ __forceinline__ void write_all(float2* shared, bool is_in_place) const {
    constexpr int turns = last_radix_limit / radix;
    const auto butterfly = [](int turn) {
      return static_cast<int>(threadIdx.x + turn * Transform::threads);
    };
    const auto partner_of = [](int j) { return j == 0 ? butterflies / 2 : butterflies - j; };
    Registers<typename Transform::Bins, turns> owns;
    Registers<typename Transform::Bins, turns> others;
    unrolled<turns>([&](int turn) {
      owns[turn] = Transform::last_step(shared, butterfly(turn));
      others[turn] = Transform::last_step(shared, partner_of(butterfly(turn)));
    });
    const bool is_coarse = after.phase_stride > 1;
    if (is_in_place || is_coarse) Team<Length>::sync();
    // Past any spectrum that lies in this memory.
    float2* const nodes = shared + Length / 2;
    // Butterflies 0 and butterflies / 2 are their own mirrors. Sort them into the same pattern.
    const bool is_special = threadIdx.x == 0;
    auto& own = owns[0];
    auto& other = others[0];
    if (is_special) {
      // The last bin is a node of any coarse phase, and so has its own.
      const Unpacked last(own[radix / 2], own[radix / 2]);
      if (is_coarse) keep_node(Length / 2, last, nodes);
      write_bins([&](const auto& write) { write(0, Length / 2, last); });
    }
    const auto pick = [&](Complex special, Complex usual) {
      return Complex{is_special ? special.re : usual.re, is_special ? special.im : usual.im};
    };
    unrolled<radix, radix / 2>([&](int n) {
      const Complex displaced = other[n];
      other[n] = pick(own[(n + 1) % radix], other[n]);
      own[n] = pick(displaced, own[n]);
    });
    const auto for_each_bin = [&](const auto& write) {
      unrolled<turns>([&](int turn) {
        const int j = butterfly(turn);
        unrolled<radix / 2>([&](int n) {
          write(j, n * butterflies, Unpacked(owns[turn][n], others[turn][radix - 1 - n]));
          write(partner_of(j), n * butterflies,
                Unpacked(others[turn][n], owns[turn][radix - 1 - n]));
        });
      });
    };
    is_coarse ? write_coarsely(for_each_bin, nodes) : write_bins(for_each_bin);
  }

 private:
  [[nodiscard]] __device__ bool is_kept(int k) const {
    return static_cast<unsigned>(k - after.first_bin) < static_cast<unsigned>(after.bins);
  }

  /// A bin is given as a thread's own part and a constant, which becomes part of the instruction.
  __device__ void store(int base, int offset, float value) const {
    if (is_kept(base + offset))
      (spectrum + (base - after.first_bin))[offset] = value * scaling.factor;
  }

  template <class ForEachBin>
  __device__ void write_bins(const ForEachBin& for_each_bin) const {
    if (after.bin_value == BinValue::magnitude) {
      return for_each_bin(
          [&](int base, int offset, const Unpacked& bin) { store(base, offset, bin.magnitude()); });
    }
    if (needs_phase(after.bin_value) && !scaling.phase_is_zero) {
      float weakest = 1;
      const auto project = [&](const auto& is_opposed) {
        for_each_bin([&](int base, int offset, const Unpacked& bin) {
          weakest = fminf(weakest, bin.phase_norm());
          store(base, offset,
                is_opposed(base + offset, bin) ? -bin.projection() : bin.projection());
        });
      };
      if (after.bin_value == BinValue::projection) {
        project([](int /*k*/, const Unpacked& /*bin*/) { return false; });
      } else {
        project([&](int k, const Unpacked& bin) {
          return about_zpd(k, bin.p).re * scaling.centre < 0;
        });
      }
      if (weakest > smallest_norm) return;
    }
    for_each_bin(
        [&](int base, int offset, const Unpacked& bin) { write_rotated(base + offset, bin); });
  }

  /// The stride divides the length, so it is a power of two.
  [[nodiscard]] __device__ int node_below(int k) const {
    return k >> (__ffs(after.phase_stride) - 1);
  }

  __device__ void keep_node(int k, const Unpacked& bin, float2* nodes) const {
    if ((k & (after.phase_stride - 1)) == 0) nodes[node_below(k)] = {bin.p.re, bin.p.im};
  }

  /// The nodes are bins of a few threads, so all share the work of turning them into angles.
  template <class ForEachBin>
  __device__ void write_coarsely(const ForEachBin& for_each_bin, float2* nodes) const {
    const int stride = after.phase_stride;
    for_each_bin(
        [&](int base, int offset, const Unpacked& bin) { keep_node(base + offset, bin, nodes); });
    Team<Length>::sync();
    CENTERBURST_KEEP_LOOP
    for (int j = threadIdx.x; j * stride <= Length / 2; j += Transform::threads) {
      const Complex node = about_zpd(j * stride, bits_as<Complex>(nodes[j]));
      nodes[j].x = scaling.phase_is_zero ? 0 : turns_of(node);
    }
    Team<Length>::sync();
    const float share = 1.0F / stride;
    for_each_bin([&](int base, int offset, const Unpacked& bin) {
      const int k = base + offset;
      const float2* node = nodes + node_below(k);
      const float phase = turns_between(node[0].x, node[1].x, (k & (stride - 1)) * share);
      const float to_zpd = (k * scaling.zpd & (Length - 1)) * (1.0F / Length);
      store(base, offset, project_on_turns(bin.x, to_zpd, phase, scaling.centre));
    });
  }

  [[nodiscard]] __device__ bool lacks_phase(const Unpacked& bin) const {
    return scaling.phase_is_zero | (bin.phase_norm() <= smallest_norm);
  }

  /// Moves the origin of a bin from sample 0 to the ZPD. Between X and P that cancels.
  [[nodiscard]] __device__ Complex about_zpd(int k, Complex bin) const {
    Complex turn;
    const int steps = (k * scaling.zpd + Length / 2) % static_cast<unsigned>(Length) - Length / 2;
    __sincosf(steps * (6.283185307F / Length), &turn.im, &turn.re);
    return bin * turn;
  }

  /// For complex bins, and for the real part that stands in where there is no phase.
  __device__ void write_rotated(int k, const Unpacked& bin) const {
    if (!is_kept(k)) return;
    const Complex x = about_zpd(k, bin.x);
    const bool is_complex = after.bin_value == BinValue::complex;
    float* place = spectrum + (k - after.first_bin) * (is_complex ? 2 : 1);
    if (is_complex | lacks_phase(bin)) place[0] = x.re * scaling.factor;
    if (is_complex) place[1] = x.im * scaling.factor;
  }
};

}  // namespace centerburst::cuda::fused
