#pragma once

// From the last step to a pixel's output. A thread takes the butterflies j and butterflies - j,
// which between them hold every bin k together with its mirror Length - k.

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
  __device__ void write_all(const float2* shared, bool is_in_place) const {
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
    if (is_in_place) Team<Length>::sync();
    // Butterflies 0 and butterflies / 2 are their own mirrors. Sort them into the same pattern.
    const bool is_special = threadIdx.x == 0;
    auto& own = owns[0];
    auto& other = others[0];
    if (is_special) {
      write_bins([&](const auto& write) {
        write(0, Length / 2, Unpacked(own[radix / 2], own[radix / 2]));
      });
    }
    const auto pick = [&](Complex special, Complex usual) {
      return Complex{is_special ? special.re : usual.re, is_special ? special.im : usual.im};
    };
    unrolled<radix, radix / 2>([&](int n) {
      const Complex displaced = other[n];
      other[n] = pick(own[(n + 1) % radix], other[n]);
      own[n] = pick(displaced, own[n]);
    });
    write_bins([&](const auto& write) {
      unrolled<turns>([&](int turn) {
        const int j = butterfly(turn);
        unrolled<radix / 2>([&](int n) {
          write(j, n * butterflies, Unpacked(owns[turn][n], others[turn][radix - 1 - n]));
          write(partner_of(j), n * butterflies,
                Unpacked(others[turn][n], owns[turn][radix - 1 - n]));
        });
      });
    });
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
