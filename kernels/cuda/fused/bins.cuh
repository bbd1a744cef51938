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
  /// The pixel's row, if there is a ratio.
  const float* const& background;
  /// Whether the ratio gave this thread a NaN.
  bool has_nan = false;

  __device__ void write_all(const float2* shared) {
    unrolled<last_radix_limit / radix>([&](int turn) {
      const int j = threadIdx.x + turn * Transform::threads;
      const int partner = j == 0 ? butterflies / 2 : butterflies - j;
      typename Transform::Bins own = Transform::last_step(shared, j);
      typename Transform::Bins other = Transform::last_step(shared, partner);
      if (turn == 0) {
        // Butterflies 0 and butterflies / 2 are their own mirrors. Sort them into the same pattern.
        if (j == 0) {
          write_bins<1>([&](const auto& write) {
            write(0, Length / 2, Unpacked(own[radix / 2], own[radix / 2]));
          });
        }
        const auto pick = [&](Complex special, Complex usual) {
          return Complex{j == 0 ? special.re : usual.re, j == 0 ? special.im : usual.im};
        };
        unrolled<radix, radix / 2>([&](int n) {
          const Complex displaced = other[n];
          other[n] = pick(own[(n + 1) % radix], other[n]);
          own[n] = pick(displaced, own[n]);
        });
      }
      write_bins<radix>([&](const auto& write) {
        unrolled<radix / 2>([&](int n) {
          write(j, n * butterflies, Unpacked(own[n], other[radix - 1 - n]));
          write(partner, n * butterflies, Unpacked(other[n], own[radix - 1 - n]));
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

  template <int Count, class ForEachBin>
  __device__ void write_bins(const ForEachBin& for_each_bin) {
    if (after.ratio.background.exists()) return write_ratios<Count>(for_each_bin);
    if (after.bin_value == BinValue::projection && !scaling.phase_is_zero) {
      float weakest = 1;
      for_each_bin([&](int base, int offset, const Unpacked& bin) {
        weakest = fminf(weakest, bin.phase_norm());
        store(base, offset, bin.projection());
      });
      if (weakest > smallest_norm) return;
    } else if (after.bin_value == BinValue::magnitude) {
      for_each_bin(
          [&](int base, int offset, const Unpacked& bin) { store(base, offset, bin.magnitude()); });
      return;
    }
    for_each_bin(
        [&](int base, int offset, const Unpacked& bin) { write_rotated(base + offset, bin); });
  }

  /// The references are on their way while the bins are made real.
  template <int Count, class ForEachBin>
  __device__ void write_ratios(const ForEachBin& for_each_bin) {
    const auto for_each_slot = [&](const auto& visit) {
      int slot = 0;
      for_each_bin(
          [&](int base, int offset, const Unpacked& bin) { visit(slot++, base, offset, bin); });
    };
    const float* row = background;
    Registers<float, Count> references;
    for_each_slot([&](int slot, int base, int offset, const Unpacked&) {
      references[slot] =
          is_kept(base + offset) ? __ldg(row + (base - after.first_bin) + offset) : 1;
    });

    Registers<float, Count> values;
    if (after.bin_value == BinValue::magnitude) {
      for_each_slot(
          [&](int slot, int, int, const Unpacked& bin) { values[slot] = bin.magnitude(); });
    } else {
      float weakest = 1;
      for_each_slot([&](int slot, int, int, const Unpacked& bin) {
        weakest = fminf(weakest, bin.phase_norm());
        values[slot] = bin.projection();
      });
      if (scaling.phase_is_zero || weakest <= smallest_norm) {
        for_each_slot([&](int slot, int base, int offset, const Unpacked& bin) {
          if (lacks_phase(bin)) values[slot] = about_zpd(base + offset, bin).re;
        });
      }
    }

    const auto divide = [&](const auto& ratio) {
      for_each_slot([&](int slot, int base, int offset, const Unpacked&) {
        const float result = ratio(values[slot] * scaling.factor, references[slot]);
        if (is_kept(base + offset)) (spectrum + (base - after.first_bin))[offset] = result;
        has_nan |= is_kept(base + offset) & isnan(result);
      });
    };
    if (after.ratio.as_absorbance) {
      divide([](float value, float reference) { return op::Ratio::absorbance(value, reference); });
    } else {
      divide(
          [](float value, float reference) { return op::Ratio::transmittance(value, reference); });
    }
  }

  [[nodiscard]] __device__ bool lacks_phase(const Unpacked& bin) const {
    return scaling.phase_is_zero | (bin.phase_norm() <= smallest_norm);
  }

  /// Moves the origin of X from sample 0 to the ZPD. Between X and P that cancels.
  [[nodiscard]] __device__ Complex about_zpd(int k, const Unpacked& bin) const {
    Complex turn;
    const int steps = (k * scaling.zpd + Length / 2) % static_cast<unsigned>(Length) - Length / 2;
    __sincosf(steps * (6.283185307F / Length), &turn.im, &turn.re);
    return bin.x * turn;
  }

  /// For complex bins, and for the real part that stands in where there is no phase.
  __device__ void write_rotated(int k, const Unpacked& bin) const {
    const Complex x = about_zpd(k, bin);
    const bool is_complex = after.bin_value == BinValue::complex;
    float* place = spectrum + (k - after.first_bin) * (is_complex ? 2 : 1);
    if (is_kept(k) & (is_complex | lacks_phase(bin))) place[0] = x.re * scaling.factor;
    if (is_kept(k) & is_complex) place[1] = x.im * scaling.factor;
  }
};

}  // namespace centerburst::cuda::fused
