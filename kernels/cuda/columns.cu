// Frames cross the bus as they are stored, and become rows here.

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

constexpr int thread_rows = 8;

/// Narrow words take a larger square, so that enough bytes are under way.
template <class Word>
constexpr int side_for = sizeof(Word) <= 4 ? 2 * warp_size : warp_size;

struct Columns {
  const void* frames;
  int samples;
  Divisor interleave;
  unsigned first;
  int count;
  Divisor squares_along_row;
};

template <class Word>
__global__ void __launch_bounds__(warp_size* thread_rows) transpose(Columns columns, void* rows) {
  constexpr int side = side_for<Word>;
  // An odd number of banks from row to row puts the words of a column into different ones.
  __shared__ Registers<Registers<Word, side + (sizeof(Word) < 4 ? 4 / sizeof(Word) : 1)>, side>
      square;
  const int samples = columns.samples;
  const int first_row = blockIdx.x / columns.squares_along_row * side;
  const int first_sample = blockIdx.x % columns.squares_along_row * side;
  const Index frame = columns.interleave.value();

  Registers<Registers<Word, side / thread_rows>, side / warp_size> words{};
  unrolled<side / warp_size>([&](int half) {
    const unsigned pixel =
        columns.first +
        min(first_row + half * warp_size + static_cast<int>(threadIdx.x), columns.count - 1);
    const unsigned column = pixel % columns.interleave;
    const Word* source = static_cast<const Word*>(columns.frames) +
                         Index{pixel - column} * samples + column +
                         (first_sample + threadIdx.y) * frame;
    unrolled<side / thread_rows>([&](int n) {
      if (first_sample + threadIdx.y + n * thread_rows < samples) words[half][n] = __ldg(source);
      source += thread_rows * frame;
    });
  });
  unrolled<side / warp_size>([&](int half) {
    unrolled<side / thread_rows>([&](int n) {
      square[threadIdx.y + n * thread_rows][half * warp_size + threadIdx.x] = words[half][n];
    });
  });
  __syncthreads();
  Word* target = static_cast<Word*>(rows) + Index{first_row + threadIdx.y} * samples +
                 first_sample + threadIdx.x;
  unrolled<side / thread_rows>([&](int n) {
    const int row = threadIdx.y + n * thread_rows;
    unrolled<side / warp_size>([&](int half) {
      const int i = half * warp_size + threadIdx.x;
      if (first_row + row < columns.count && first_sample + i < samples)
        target[half * warp_size] = square[i][row];
    });
    target += Index{thread_rows} * samples;
  });
}

}  // namespace

void launch_columns_to_rows(const void* frames, Index sample_bytes, int samples, Index interleave,
                            Index first, Index count, void* rows, cudaStream_t stream) {
  const auto launch = [&]<class Word>(Word) {
    const Index along_row = ceil_div(samples, side_for<Word>);
    const auto blocks = static_cast<unsigned>(along_row * ceil_div(count, side_for<Word>));
    const Columns columns{frames,
                          samples,
                          Divisor(interleave),
                          static_cast<unsigned>(first),
                          static_cast<int>(count),
                          Divisor(along_row)};
    transpose<Word><<<blocks, dim3(warp_size, thread_rows), 0, stream>>>(columns, rows);
  };
  sample_bytes == 1   ? launch(std::uint8_t{})
  : sample_bytes == 2 ? launch(std::uint16_t{})
  : sample_bytes == 4 ? launch(std::uint32_t{})
  : sample_bytes == 8 ? launch(std::uint64_t{})
                      : launch(uint4{});
  check_launch();
}

}  // namespace centerburst::cuda
