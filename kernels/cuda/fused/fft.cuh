#pragma once

// A team's complex transform, by decimation in frequency in up to three steps: radix 32, a middle
// radix of up to 16, and a last one of up to 16. Shared memory holds a row for each bin of the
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
  /// Two values of padding put eight neighbouring rows into different banks.
  static constexpr int pitch = threads + 2;
  static constexpr int shared_values = values_per_thread * pitch;
  /// Butterflies in the last step. Butterfly j gives the bins j + n * butterflies.
  static constexpr int butterflies = Length / last_radix;

  using Bins = Registers<Complex, last_radix>;

  __device__ static Complex load_twiddle(const float2* twiddle) {
    const float2 value = __ldg(twiddle);
    return {value.x, value.y};
  }

  template <int Count>
  __device__ static void first_step(const Registers<Complex, Count>& input, const float2* twiddles,
                                    float2* shared) {
    const float2* own_twiddles = twiddles + threadIdx.x;
    float2* column = shared + threadIdx.x;
    // Loads are dearer than products here, so only a third of the twiddles is loaded.
    const auto is_loaded = [](int k) { return k < 4 || k % 4 == 0; };
    Registers<Complex, values_per_thread> powers;
    unrolled<values_per_thread, 1>([&](int k) {
      if (is_loaded(k)) powers[k] = load_twiddle(own_twiddles + k * threads);
    });
    dft_power_of_two<values_per_thread, Count>(
        [&](int n) { return input[n]; },
        [&](int k, Complex bin) {
          if (k > 0) bin = bin * (is_loaded(k) ? powers[k] : powers[k % 4] * powers[k - k % 4]);
          column[k * pitch] = {bin.re, bin.im};
        });
    Team<Length>::sync();
  }

  /// In place: a butterfly writes where it read.
  __device__ static void middle_step(const float2* twiddles, float2* shared) {
    if constexpr (middle_radix > 1) {
      const int column = threadIdx.x % last_radix;
      Registers<Complex, middle_radix> factors;
      unrolled<middle_radix, 1>(
          [&](int k) { factors[k] = load_twiddle(twiddles + column + (Length + k * last_radix)); });
      unrolled<values_per_thread / middle_radix>([&](int turn) {
        float2* place = shared + (threadIdx.x / last_radix + turn * middle_radix) * pitch + column;
        dft_power_of_two<middle_radix>(
            [&](int n) {
              const float2 value = place[n * last_radix];
              return Complex{value.x, value.y};
            },
            [&](int k, Complex bin) {
              if (k > 0) bin = bin * factors[k];
              place[k * last_radix] = {bin.re, bin.im};
            });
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
    dft_power_of_two<last_radix>([&](int n) { return input[n]; },
                                 [&](int k, Complex bin) { bins[k] = bin; });
    return bins;
  }
};

}  // namespace centerburst::cuda::fused
