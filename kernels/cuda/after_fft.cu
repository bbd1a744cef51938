// Everything after cuFFT in one kernel. It reads only the bins that the crop keeps.

#include "kernels/coarse_phase.hpp"
#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/packing.cuh"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

/// A block takes a stretch of so many of one pixel's bins.
constexpr int stretch_bins = 2048;
constexpr int most_unpack_threads = 128;
/// Enough loads in flight to fill the memory's pipeline.
constexpr int unpack_burst = 4;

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

/// P from one bin of the segment's short transform to the next, as a polynomial.
struct alignas(16) PhasePiece {
  static constexpr int terms = 6;
  Registers<Complex, terms> powers;

  /// The quintic B-spline, times 120, through the bins from `number` - 2 on.
  __device__ static PhasePiece of(const float2* bins, int length, int number) {
    constexpr Registers<Registers<float, terms>, terms> weights{{{{1, 26, 66, 26, 1, 0}},
                                                                 {{-5, -50, 0, 50, 5, 0}},
                                                                 {{10, 20, -60, 20, 10, 0}},
                                                                 {{-10, 20, 0, -20, 10, 0}},
                                                                 {{5, -20, 30, -20, 5, 0}},
                                                                 {{-1, 5, -10, 10, -5, 1}}}};
    PhasePiece piece{};
    unrolled<terms>([&](int tap) {
      const float2 bin = __ldg(bins + ((number + tap - 2) & (length - 1)));
      unrolled<terms>([&](int k) {
        const float weight = weights[k][tap];
        Complex& sum = piece.powers[k];
        if (weight != 0) sum = {fmaf(weight, bin.x, sum.re), fmaf(weight, bin.y, sum.im)};
      });
    });
    return piece;
  }

  [[nodiscard]] __device__ Complex at(float share) const {
    Complex sum = powers[terms - 1];
    unrolled<terms, 1>([&](int n) {
      const Complex term = powers[terms - 1 - n];
      sum = {fmaf(sum.re, share, term.re), fmaf(sum.im, share, term.im)};
    });
    return sum;
  }
};

/// Where an angle of the way round the segment's transform, of 2^bits points, lies among its bins.
struct PiecePlace {
  int piece;
  float share;

  __device__ PiecePlace(std::uint64_t angle, int bits)
      : piece(static_cast<int>(__funnelshift_l(angle >> 32, 0, bits))),
        share(__funnelshift_l(static_cast<unsigned>(angle), angle >> 32, bits) * 0x1p-32F) {}
};

/// P between two angles of the way round the segment's transform, in the block's shared memory.
class PhaseStretch {
 public:
  __device__ PhaseStretch(const float2* bins, int length, std::uint64_t from, std::uint64_t to) {
    bits_ = __ffs(length) - 1;
    first_ = PiecePlace(from, bits_).piece;
    for (int i = threadIdx.x; length > 0 && i <= PiecePlace(to, bits_).piece - first_;
         i += blockDim.x)
      pieces()[i] = PhasePiece::of(bins, length, first_ + i);
    __syncthreads();
  }

  [[nodiscard]] __device__ Complex at(std::uint64_t angle) const {
    const PiecePlace place(angle, bits_);
    const PhasePiece piece = pieces()[place.piece - first_];
    return piece.at(place.share);
  }

 private:
  __device__ static PhasePiece* pieces() {
    extern __shared__ float4 block_memory[];
    return reinterpret_cast<PhasePiece*>(block_memory);
  }

  int bits_;
  int first_;
};

struct Unpacking {
  AfterFft after;
  CufftArrays arrays;
  /// Of the main transform.
  int points;
  Turns turns;
  Divisor stretches;
  Divisor phase_stride;
};

/// `about_zpd` moves the origin from sample 0 to the ZPD, where that has not been done.
template <class Rotate>
__device__ inline Complex value_of(const Unpacked& bin, BinValue kind, const Scaling& scaling,
                                   const Rotate& about_zpd) {
  if (kind == BinValue::magnitude) return {bin.magnitude(), 0};
  if (!needs_phase(kind) || scaling.phase_is_zero || !(bin.phase_norm() > smallest_norm))
    return about_zpd(bin.x);
  const bool is_opposed =
      kind == BinValue::signed_projection && about_zpd(bin.p).re * scaling.centre < 0;
  return {is_opposed ? -bin.projection() : bin.projection(), 0};
}

/// The coarse phase of a stretch of bins, whose nodes lie in the block's shared memory.
class CoarseStretch {
 public:
  /// node(k) gives P about the ZPD.
  template <class Node>
  __device__ CoarseStretch(const Divisor& stride, int begin, int last, const Node& node)
      : stride_(stride), first_(begin / stride) {
    const int count = (last + stride.value() - 1) / stride - first_ + 1;
    for (int i = threadIdx.x; i < count; i += blockDim.x)
      turns()[i] = turns_of(node((first_ + i) * stride.value()));
    __syncthreads();
  }

  [[nodiscard]] __device__ float at(int k) const {
    const float* node = turns() + (k / stride_ - first_);
    const unsigned past_node = k % stride_;
    return turns_between(node[0], node[past_node > 0], __fdividef(past_node, stride_.value()));
  }

 private:
  __device__ static float* turns() {
    extern __shared__ float4 block_memory[];
    return reinterpret_cast<float*>(block_memory);
  }

  Divisor stride_;
  int first_;
};

/// P at one bin, about the ZPD.
template <bool ByHalves>
__device__ inline Complex phase_bin(const Unpacking& job, Index pixel, int zpd, int k) {
  if constexpr (ByHalves) {
    const int length = job.arrays.segment_length;
    const PiecePlace place(job.turns.of(k), __ffs(length) - 1);
    return PhasePiece::of(job.arrays.segments + pixel * length, length, place.piece)
        .at(place.share);
  } else {
    const float2* row = job.arrays.main + pixel * job.points;
    const Unpacked bin(bits_as<Complex>(row[k]),
                       bits_as<Complex>(row[k == 0 ? 0 : job.points - k]));
    return bin.p * Turns::rotation(k * job.turns.of(zpd));
  }
}

/// The usual projection is spared the tests for the other kinds of bin.
enum class Finish { projection, coarse_projection, other };

template <bool ByHalves, Finish Kind>
__global__ void __launch_bounds__(most_unpack_threads)
    unpack(Unpacking job, float* __restrict__ spectra) {
  constexpr bool is_coarse = Kind == Finish::coarse_projection;
  AfterFft after = job.after;
  if constexpr (Kind == Finish::projection) after.bin_value = BinValue::projection;
  const Index pixel = blockIdx.x / job.stretches;
  const int begin = after.first_bin + blockIdx.x % job.stretches * stretch_bins;
  const int last = min(begin + stretch_bins, after.first_bin + after.bins) - 1;
  const float2* row = held(job.arrays.main + pixel * job.points);
  float* spectrum = held(spectra + pixel * after.floats());
  const Scaling scaling = job.arrays.scalings[pixel];
  const int segment_length = ByHalves ? job.arrays.segment_length : 0;
  const auto phase = [&] {
    if constexpr (is_coarse) {
      return CoarseStretch(job.phase_stride, begin, last, [&](int k) {
        return scaling.phase_is_zero ? Complex{} : phase_bin<ByHalves>(job, pixel, scaling.zpd, k);
      });
    } else {
      return PhaseStretch(job.arrays.segments + pixel * segment_length, segment_length,
                          job.turns.of(begin), job.turns.of(last));
    }
  }();

  const int step = blockDim.x;
  const std::uint64_t zpd_angle = job.turns.of(scaling.zpd);
  const std::uint64_t step_angle = job.turns.of(step);
  std::uint64_t angle = job.turns.of(begin + threadIdx.x);
  std::uint64_t shift = (begin + threadIdx.x) * zpd_angle;
  CENTERBURST_KEEP_LOOP
  for (int first = begin + threadIdx.x; first <= last; first += unpack_burst * step) {
    Registers<Complex, unpack_burst> bins;
    Registers<Complex, unpack_burst> mirrors;
    unrolled<unpack_burst>([&](int n) {
      const int k = min(first + n * step, last);
      bins[n] = bits_as<Complex>(__ldg(row + (k == job.points ? 0 : k)));
      mirrors[n] = bits_as<Complex>(__ldg(row + (k == 0 ? 0 : job.points - k)));
    });
    unrolled<unpack_burst>([&](int n) {
      const int k = first + n * step;
      if (k > last) return;
      const auto about_zpd = [&](Complex value) { return value * Turns::rotation(shift); };
      Unpacked bin(bins[n], mirrors[n]);
      // Those are the transforms of the even and of the odd samples.
      if constexpr (ByHalves) bin.x = about_zpd(bin.x + bin.p * conjugate(Turns::rotation(angle)));
      Complex value;
      if constexpr (is_coarse) {
        const float centre = after.bin_value == BinValue::signed_projection ? scaling.centre : 0;
        value = {project_on_turns(ByHalves ? bin.x : about_zpd(bin.x), 0, phase.at(k), centre), 0};
      } else if constexpr (ByHalves) {
        if (Kind == Finish::projection || segment_length > 0) bin.p = phase.at(angle);
        value = value_of(bin, after.bin_value, scaling, [](Complex same) { return same; });
      } else {
        value = value_of(bin, after.bin_value, scaling, about_zpd);
      }
      value = scaling.factor == 0 ? Complex{} : value * (scaling.factor / 2);
      const int place = k - after.first_bin;
      if (after.bin_value == BinValue::complex) spectrum[2 * place + 1] = value.im;
      spectrum[after.bin_value == BinValue::complex ? 2 * place : place] = value.re;
      angle += step_angle;
      shift += step * zpd_angle;
    });
  }
}

template <bool ByHalves>
auto unpack_for(const AfterFft& after) {
  return after.phase_stride > 1                    ? unpack<ByHalves, Finish::coarse_projection>
         : after.bin_value == BinValue::projection ? unpack<ByHalves, Finish::projection>
                                                   : unpack<ByHalves, Finish::other>;
}

}  // namespace

void launch_after_fft(const AfterFft& after, const CufftArrays& arrays, int length, Index pixels,
                      float* spectra, cudaStream_t stream) {
  const Index stretches = ceil_div(after.bins, stretch_bins);
  const Unpacking job{after,
                      arrays,
                      arrays.by_halves ? length / 2 : length,
                      Turns(length),
                      Divisor(stretches),
                      Divisor(after.phase_stride)};
  const int threads =
      after.bins < most_unpack_threads * unpack_burst ? warp_size : most_unpack_threads;
  const Index pieces = Index{stretch_bins} * arrays.segment_length / length + 2;
  const Index shared_bytes = after.phase_stride > 1
                                 ? (stretch_bins / after.phase_stride + 3) * size_of<float>
                                 : pieces * size_of<PhasePiece>;
  const auto kernel = arrays.by_halves ? unpack_for<true>(after) : unpack_for<false>(after);
  kernel<<<static_cast<unsigned>(pixels * stretches), threads, shared_bytes, stream>>>(job,
                                                                                       spectra);
  check_launch();
}

}  // namespace centerburst::cuda
