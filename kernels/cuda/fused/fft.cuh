#pragma once

// A team's complex transform, by decimation in frequency in up to three steps: radix 32, a middle
// radix of up to 32, and a last one of up to 16. Shared memory holds a row for each bin of the
// first step. Trips through it cost as much as the arithmetic, which is why the radices are so
// large.

#include "kernels/cuda/fused/team.cuh"
#include "kernels/cuda/packing.cuh"

namespace centerburst::cuda::fused {

template <int Length>
struct Fft {
  static constexpr int threads = Team<Length>::threads;
  static constexpr int last_radix = threads < last_radix_limit ? threads : last_radix_limit;
  static constexpr int middle_radix = threads / last_radix;
  static constexpr int pitch = row_pitch(threads);
  /// Butterflies in the last step. Butterfly j gives the bins j + n * butterflies.
  static constexpr int butterflies = Length / last_radix;

  using Bins = Registers<Complex, last_radix>;

  /// The twiddles of one butterfly's bins, which lie `stride` apart. Loads are dearer than products
  /// here, so of the largest radix only a third is loaded.
  template <int Radix>
  struct Twiddles {
    Registers<Complex, Radix> loaded;

    __device__ static bool is_loaded(int k) { return Radix < 32 || k < 4 || k % 4 == 0; }

    __device__ Twiddles(const float2* first, int stride) {
      unrolled<Radix, 1>([&](int k) {
        if (is_loaded(k)) loaded[k] = bits_as<Complex>(__ldg(first + k * stride));
      });
    }

    [[nodiscard]] __device__ float2 applied_to(Complex bin, int k) const {
      if (k > 0) bin = bin * (is_loaded(k) ? loaded[k] : loaded[k % 4] * loaded[k - k % 4]);
      return {bin.re, bin.im};
    }
  };

  template <int Count>
  __device__ static void first_step(const Registers<Complex, Count>& input, const float2* twiddles,
                                    float2* shared) {
    float2* column = shared + threadIdx.x;
    const Twiddles<values_per_thread> factors(twiddles + threadIdx.x, threads);
    dft<values_per_thread, Count>(
        [&](int n) { return input[n]; },
        [&](int k, Complex bin) { column[k * pitch] = factors.applied_to(bin, k); });
    Team<Length>::sync();
  }

  /// In place: a butterfly writes where it read.
  __device__ static void middle_step(const float2* twiddles, float2* shared) {
    if constexpr (middle_radix > 1) {
      const int column = threadIdx.x % last_radix;
      const Twiddles<middle_radix> factors(twiddles + column + Length, last_radix);
      unrolled<values_per_thread / middle_radix>([&](int turn) {
        float2* place = shared + (threadIdx.x / last_radix + turn * middle_radix) * pitch + column;
        dft<middle_radix>(
            [&](int n) {
              const float2 value = place[n * last_radix];
              return Complex{value.x, value.y};
            },
            [&](int k, Complex bin) { place[k * last_radix] = factors.applied_to(bin, k); });
      });
      Team<Length>::sync();
    }
  }

  __device__ static Bins last_step(const float2* shared, unsigned butterfly) {
    const auto* pairs =
        reinterpret_cast<const float4*>(shared + butterfly % values_per_thread * pitch +
                                        butterfly / values_per_thread * last_radix);
    Bins input;
    unrolled<last_radix / 2>([&](int n) {
      const float4 pair = pairs[n];
      input[2 * n] = Complex{pair.x, pair.y};
      input[2 * n + 1] = Complex{pair.z, pair.w};
    });
    Bins bins;
    dft<last_radix>([&](int n) { return input[n]; }, [&](int k, Complex bin) { bins[k] = bin; });
    return bins;
  }
};

}  // namespace centerburst::cuda::fused
