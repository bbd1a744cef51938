// A MapKernel, as a matrix product. A warp takes a block of the matrix for 32 rows of samples, and
// each of its threads four results of four rows.

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

constexpr int map_warps = 8;
constexpr int map_rows = 32;
/// Columns in shared memory: all that a spline's eight blocks need on nearly even steps.
constexpr int map_stretch = 176;
constexpr int map_side = 4;

__device__ inline float less_pivot(float x, float pivot) { return x - pivot; }
__device__ inline float less_pivot(Precise x, Precise pivot) { return difference(x, pivot); }

template <class Number>
__global__ void __launch_bounds__(map_warps* warp_size)
    map_samples(op::MapSamples map, const Number* __restrict__ input, Number* __restrict__ output,
                int samples, Index count, Divisor blocks_per_row) {
  // An odd pitch puts the rows into different banks.
  __shared__ Registers<Registers<Number, map_stretch + 1>, map_rows> x;
  const int first_block = blockIdx.x % blocks_per_row * map_warps;
  const Index first_row = Index{blockIdx.x / blocks_per_row} * map_rows;
  const auto block_at = [&](int warp) {
    return map.blocks[min(first_block + warp, map.blocks.size - 1)];
  };
  // The last row stands in for those that are missing.
  const auto row_at = [&](int row) { return input + lesser(first_row + row, count - 1) * samples; };
  int begin = samples;
  int end = 0;
  unrolled<map_warps>([&](int warp) {
    begin = min(begin, block_at(warp).first_column);
    end = max(end, block_at(warp).first_column + block_at(warp).columns);
  });

  const TapMatrix::Block block = block_at(threadIdx.y);
  const int quarter = threadIdx.x % map_side;
  const auto own_row = [](int n) { return threadIdx.x / map_side + n * (map_rows / map_side); };
  Registers<Number, map_side> pivots;
  unrolled<map_side>([&](int n) { pivots[n] = row_at(own_row(n))[block.pivot]; });
  Registers<Registers<float, map_side>, map_side> sums{};
  for (int first = begin; first < end; first += map_stretch) {
    const int columns = min(end - first, map_stretch);
    if (first > begin) __syncthreads();
    unrolled<map_rows / map_warps>([&](int n) {
      const int row = threadIdx.y + n * map_warps;
      const Number* from = row_at(row) + first + threadIdx.x;
      unrolled<(map_stretch + warp_size - 1) / warp_size>([&](int turn) {
        const int column = threadIdx.x + turn * warp_size;
        if (column < columns) x[row][column] = from[turn * warp_size];
      });
    });
    __syncthreads();
    const int own_end = min(block.first_column + block.columns - first, columns);
    const TapMatrix::Tap* taps = map.taps.data + block.first_tap + (first - block.first_column);
    CENTERBURST_UNROLL_4
    for (int column = max(block.first_column - first, 0); column < own_end; ++column) {
      const auto weights = bits_as<Registers<float, map_side>>(
          __ldg(reinterpret_cast<const float4*>(taps + column) + quarter));
      unrolled<map_side>([&](int n) {
        const float value = less_pivot(x[own_row(n)][column], pivots[n]);
        unrolled<map_side>([&](int j) { sums[n][j] = fmaf(weights[j], value, sums[n][j]); });
      });
    }
  }

  struct alignas(16) Results {
    Registers<Number, map_side> values;
  };
  const int start = (first_block + threadIdx.y) * TapMatrix::block_rows + quarter * map_side;
  unrolled<map_side>([&](int n) {
    if (first_row + own_row(n) >= count || start >= samples) return;
    Results results;
    unrolled<map_side>([&](int j) { results.values[j] = pivots[n] + sums[n][j]; });
    Number* place = output + (first_row + own_row(n)) * samples + start;
    if (samples % map_side == 0) {
      *reinterpret_cast<Results*>(place) = results;
    } else {
      unrolled<map_side>([&](int j) {
        if (start + j < samples) place[j] = results.values[j];
      });
    }
  });
}

}  // namespace

void launch_map(const MapKernel& kernel, const void* input, void* output, int samples, Index count,
                cudaStream_t stream) {
  const Index blocks_per_row = ceil_div(kernel.map.blocks.size, map_warps);
  const auto blocks = static_cast<unsigned>(blocks_per_row * ceil_div(count, map_rows));
  const auto launch = [&]<class Number>(Number) {
    map_samples<<<blocks, dim3(warp_size, map_warps), 0, stream>>>(
        kernel.map, static_cast<const Number*>(input), static_cast<Number*>(output), samples, count,
        Divisor(blocks_per_row));
  };
  kernel.is_precise ? launch(Precise{}) : launch(float{});
  check_launch();
}

}  // namespace centerburst::cuda
