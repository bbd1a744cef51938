// Everything after cuFFT in one kernel. It reads only the bins that the crop keeps.

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/packing.cuh"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

constexpr unsigned block_size = 256;
/// Enough loads in flight to fill the memory's pipeline.
constexpr unsigned bins_per_thread = 4;

/// Angles as fractions of 2^64, in which whole turns drop out by themselves.
class Turns {
 public:
  explicit Turns(int length) {
    const auto divisor = static_cast<std::uint64_t>(length);
    const std::uint64_t rest = ~std::uint64_t{0} % divisor + 1;
    whole_ = ~std::uint64_t{0} / divisor + rest / divisor;
    fraction_ = static_cast<std::uint32_t>((rest % divisor << 32) / divisor);
  }

  /// steps / length of a turn.
  [[nodiscard]] __device__ std::uint64_t of(unsigned steps) const {
    return steps * whole_ + __umulhi(steps, fraction_);
  }

  /// exp(i angle)
  __device__ static Complex rotation(std::uint64_t angle) {
    Complex turn;
    __sincosf(static_cast<int>(angle >> 32) * (6.283185307F * 0x1p-32F), &turn.im, &turn.re);
    return turn;
  }

 private:
  std::uint64_t whole_;
  std::uint32_t fraction_;
};

/// P at a fraction of the way round the segment's short transform.
__device__ inline Complex interpolate_phase(const float2* bins, int length, std::uint64_t place) {
  const int bits = __ffs(length) - 1;
  const auto before = static_cast<int>(place >> (64 - bits));
  const float f = static_cast<unsigned>(place << bits >> 32) * 0x1p-32F;
  const float g = 1 - f;
  // The quintic B-spline times 120, at the distances 3 - u, 2 - u and 1 - u.
  const auto outer = [](float u) { return u * u * (u * u) * u; };
  const auto middle = [](float u) { return 1 + u * (5 + u * (10 + u * (10 + u * (5 - 5 * u)))); };
  const auto inner = [](float u) {
    return 26 + u * (50 + u * (20 + u * (-20 + u * (-20 + 10 * u))));
  };
  const Registers<float, 6> weights{{outer(g), middle(g), inner(g), inner(f), middle(f), outer(f)}};
  Complex sum{};
  unrolled<6>([&](int tap) {
    const float2 bin = __ldg(bins + ((before + tap - 2) & (length - 1)));
    sum = {fmaf(weights[tap], bin.x, sum.re), fmaf(weights[tap], bin.y, sum.im)};
  });
  return sum;
}

struct Unpacking {
  AfterFft after;
  CufftArrays arrays;
  /// Of the main transform.
  int points;
  Turns turns;
  Divisor bins;
  unsigned total;
};

template <bool ByHalves>
__global__ void __launch_bounds__(block_size) unpack(Unpacking job, float* __restrict__ spectra) {
  const AfterFft& after = job.after;
  const unsigned first = blockIdx.x * block_size * bins_per_thread + threadIdx.x;
  const auto position_of = [&](int i) { return min(first + i * block_size, job.total - 1); };
  Registers<float2, bins_per_thread> bins;
  Registers<float2, bins_per_thread> mirrors;
  Registers<Scaling, bins_per_thread> scalings;
  unrolled<bins_per_thread>([&](int i) {
    const unsigned pixel = position_of(i) / job.bins;
    const int k = after.first_bin + position_of(i) % job.bins;
    const float2* row = job.arrays.main + Index{pixel} * job.points;
    bins[i] = __ldg(row + (k == job.points ? 0 : k));
    mirrors[i] = __ldg(row + (k == 0 ? 0 : job.points - k));
    scalings[i] = job.arrays.scalings[pixel];
  });
  unrolled<bins_per_thread>([&](int i) {
    const unsigned position = position_of(i);
    const unsigned k = after.first_bin + position % job.bins;
    const Scaling& scaling = scalings[i];
    // Moves the origin from sample 0 to the ZPD.
    const auto about_zpd = [&](Complex value) {
      return value * Turns::rotation(k * job.turns.of(scaling.zpd));
    };
    Unpacked bin({bins[i].x, bins[i].y}, {mirrors[i].x, mirrors[i].y});
    if constexpr (ByHalves) {
      // Those are the transforms of the even and of the odd samples.
      bin.x = about_zpd(bin.x + bin.p * conjugate(Turns::rotation(job.turns.of(k))));
      const int points = job.arrays.segment_length;
      if (points > 0)
        bin.p = interpolate_phase(job.arrays.segments + Index{position / job.bins} * points, points,
                                  job.turns.of(k));
    }
    Complex value{bin.magnitude(), 0};
    if (needs_phase(after.bin_value) && !scaling.phase_is_zero &&
        bin.phase_norm() > smallest_norm) {
      value.re = bin.projection();
      if (after.bin_value == BinValue::signed_projection &&
          (ByHalves ? bin.p : about_zpd(bin.p)).re * scaling.centre < 0)
        value.re = -value.re;
    } else if (after.bin_value != BinValue::magnitude) {
      value = ByHalves ? bin.x : about_zpd(bin.x);
    }
    if (first + i * block_size >= job.total) return;
    value = scaling.factor == 0 ? Complex{} : value * (scaling.factor / 2);
    if (after.bin_value == BinValue::complex) spectra[2 * Index{position} + 1] = value.im;
    spectra[after.bin_value == BinValue::complex ? 2 * Index{position} : position] = value.re;
  });
}

}  // namespace

void launch_after_fft(const AfterFft& after, const CufftArrays& arrays, int length, Index pixels,
                      float* spectra, cudaStream_t stream) {
  // A batch has no more bins than the longest transform, so 32 bits count them.
  const auto total = static_cast<unsigned>(pixels * after.bins);
  const Unpacking job{
      after, arrays, arrays.by_halves ? length / 2 : length, Turns(length), Divisor(after.bins),
      total};
  const auto blocks = static_cast<unsigned>(ceil_div(total, block_size * bins_per_thread));
  const auto kernel = arrays.by_halves ? unpack<true> : unpack<false>;
  kernel<<<blocks, block_size, 0, stream>>>(job, spectra);
  check_launch();
}

}  // namespace centerburst::cuda
