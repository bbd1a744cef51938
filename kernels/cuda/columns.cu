// Frames cross the bus as they are stored, and become rows here.

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

constexpr int thread_rows = 4;

/// A square of `Pack` samples of `Pack` pixels, each of whose rows is a word. Moving 16-bit samples
/// in pairs takes a third of the instructions.
template <class Word, int Pack>
struct alignas(Pack * sizeof(Word)) Cell {
  Registers<Word, Pack> words;

  [[nodiscard]] __device__ Cell transposed() const {
    if constexpr (Pack == 1) {
      return *this;
    } else {
      return {{{__byte_perm(words[0], words[1], 0x5410), __byte_perm(words[0], words[1], 0x7632)}}};
    }
  }
};

/// Small cells take a larger square, so that enough bytes are under way.
template <class T>
constexpr int side_for = sizeof(T) <= 4 ? 2 * warp_size : warp_size;

/// Pixels and samples are counted in cells.
struct Columns {
  const void* frames;
  int samples;
  Divisor interleave;
  unsigned first;
  int count;
  Divisor squares_along_row;
  unsigned squares;
};

template <class Word, int Pack>
__device__ inline void transpose_square(const Columns& columns, unsigned number, void* rows) {
  using Own = Cell<Word, Pack>;
  constexpr int side = side_for<Own>;
  // An odd number of banks from row to row puts the cells of a column into different ones.
  __shared__ Registers<Registers<Own, side + (sizeof(Own) < 4 ? 4 / sizeof(Own) : 1)>, side> square;
  const int samples = columns.samples;
  const int first_row = number / columns.squares_along_row * side;
  const int first_sample = number % columns.squares_along_row * side;
  const Index frame = columns.interleave.value();

  Registers<Registers<Own, side / thread_rows>, side / warp_size> cells{};
  unrolled<side / warp_size>([&](int half) {
    const unsigned pixel =
        columns.first +
        min(first_row + half * warp_size + static_cast<int>(threadIdx.x), columns.count - 1);
    const unsigned column = pixel % columns.interleave;
    const Word* source = static_cast<const Word*>(columns.frames) +
                         Index{pixel - column} * samples * Pack + column +
                         (first_sample + threadIdx.y) * Pack * frame;
    unrolled<side / thread_rows>([&](int n) {
      if (first_sample + threadIdx.y + n * thread_rows < samples)
        unrolled<Pack>([&](int j) { cells[half][n].words[j] = __ldg(source + j * frame); });
      source += thread_rows * Pack * frame;
    });
  });
  unrolled<side / warp_size>([&](int half) {
    unrolled<side / thread_rows>([&](int n) {
      square[threadIdx.y + n * thread_rows][half * warp_size + threadIdx.x] =
          cells[half][n].transposed();
    });
  });
  __syncthreads();
  Word* target = static_cast<Word*>(rows) + Index{first_row + threadIdx.y} * Pack * samples +
                 first_sample + threadIdx.x;
  unrolled<side / thread_rows>([&](int n) {
    const int row = threadIdx.y + n * thread_rows;
    unrolled<side / warp_size>([&](int half) {
      const int i = half * warp_size + threadIdx.x;
      const Own cell = square[i][row];
      if (first_row + row < columns.count && first_sample + i < samples)
        unrolled<Pack>([&](int j) { target[j * samples + half * warp_size] = cell.words[j]; });
    });
    target += Index{thread_rows} * Pack * samples;
  });
}

template <class Word, int Pack>
__global__ void __launch_bounds__(warp_size* thread_rows) transpose(Columns columns, void* rows) {
  for (unsigned number = blockIdx.x; number < columns.squares; number += gridDim.x) {
    transpose_square<Word, Pack>(columns, number, rows);
    __syncthreads();
  }
}

}  // namespace

void launch_columns_to_rows(const void* frames, Index sample_bytes, int samples, Index interleave,
                            Index first, Index count, void* rows,
                            std::optional<unsigned> urgent_blocks, cudaStream_t stream) {
  const auto launch = [&]<class Word, int Pack>(Cell<Word, Pack> cell) {
    constexpr int side = side_for<decltype(cell)>;
    const Index along_row = ceil_div(samples / Pack, side);
    const auto squares = static_cast<unsigned>(along_row * ceil_div(count / Pack, side));
    const Columns columns{frames,
                          samples / Pack,
                          Divisor(interleave / Pack),
                          static_cast<unsigned>(first / Pack),
                          static_cast<int>(count / Pack),
                          Divisor(along_row),
                          squares};
    cudaLaunchAttribute priority{.id = cudaLaunchAttributePriority};
    check(cudaDeviceGetStreamPriorityRange(nullptr, &priority.val.priority), "start a kernel");
    const cudaLaunchConfig_t config{.gridDim = std::min(squares, urgent_blocks.value_or(squares)),
                                    .blockDim = dim3(warp_size, thread_rows),
                                    .stream = stream,
                                    .attrs = &priority,
                                    .numAttrs = urgent_blocks ? 1U : 0U};
    check(cudaLaunchKernelEx(&config, transpose<Word, Pack>, columns, rows), "start a kernel");
  };
  const bool has_pairs = sample_bytes == 2 && (samples | interleave | first | count) % 2 == 0 &&
                         reinterpret_cast<std::uintptr_t>(frames) % 4 == 0;
  has_pairs           ? launch(Cell<std::uint32_t, 2>{})
  : sample_bytes == 1 ? launch(Cell<std::uint8_t, 1>{})
  : sample_bytes == 2 ? launch(Cell<std::uint16_t, 1>{})
  : sample_bytes == 4 ? launch(Cell<std::uint32_t, 1>{})
  : sample_bytes == 8 ? launch(Cell<std::uint64_t, 1>{})
                      : launch(Cell<uint4, 1>{});
}

}  // namespace centerburst::cuda
