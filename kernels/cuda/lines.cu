// A LineKernel. A block makes some lines of one track, and each of its threads follows a column
// through their frames.

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/track.hpp"

namespace centerburst::cuda {
namespace {

constexpr int line_threads = 128;
/// That a thread holds. Each line lies between two, so there is a line less.
constexpr int held_frames = 32;

struct LineArguments {
  ReadingOpList ops;
  op::Assemble assemble;
  int columns;
  Divisor blocks_per_track;
  bool is_levelled;
  void* lines;
  std::uint32_t* flags;
};
static_assert(sizeof(LineArguments) <= most_argument_bytes);

struct LineMemory {
  Registers<Registers<Precise, line_threads>, held_frames> readings;
  Registers<Precise, held_frames> levels;
  Registers<std::uint32_t, held_frames> flags;
};

class Column {
 public:
  __device__ Column(const LineArguments& arguments, const Track& track, int first_line, int lines,
                    int number, LineMemory& memory)
      : arguments_(arguments),
        track_(track),
        first_line_(first_line),
        lines_(lines),
        number_(number),
        wait_(arguments.assemble.waits[number]),
        memory_(memory) {}

  /// Columns wait for different frames. Each starts at its own place in its range and goes round,
  /// so that at any moment most lanes of a warp read the same frame.
  template <class Sample>
  __device__ void fetch() const {
    constexpr int burst = sizeof(Sample) > 4 ? 8 : 16;
    const Sample* first = static_cast<const Sample*>(arguments_.assemble.frames.stored) +
                          track_.reading(first_line_ + wait_.frames, number_);
    const int last = wait_.share != 0 ? lines_ : lines_ - 1;
    const SaturationTest levels(arguments_.assemble.load.saturation);
    bool may_be_saturated = false;
    CENTERBURST_KEEP_LOOP
    for (int turn = -wait_.frames; turn < held_frames - wait_.frames; turn += burst) {
      const auto frame_at = [&](int n) { return (turn + n) & (held_frames - 1); };
      Registers<Sample, burst> some;
      unrolled<burst>(
          [&](int n) { some[n] = __ldg(first + min(frame_at(n), last) * track_.frame_stride()); });
      auto low = +some[0];
      auto high = low;
      unrolled<burst>([&](int n) {
        reading(frame_at(n)) = precise(some[n]);
        low = min(low, +some[n]), high = max(high, +some[n]);
      });
      may_be_saturated |= levels.is_reached(precise(static_cast<Sample>(low))) ||
                          levels.is_reached(precise(static_cast<Sample>(high)));
    }
    if (may_be_saturated) flag_saturated(levels);
  }

  __device__ void correct(const op::Rescale& op) const {
    const op::Rescale::Terms terms = op.rows_of(track_.detector_row())[number_];
    unrolled<held_frames>([&](int frame) { reading(frame) = terms.applied_to(reading(frame)); });
  }

  __device__ void correct(const op::Polynomial& op) const {
    constexpr int burst = 8;
    CENTERBURST_KEEP_LOOP
    for (int first = 0; first < held_frames; first += burst) {
      Registers<Precise, burst> some;
      unrolled<burst>([&](int n) { some[n] = reading(first + n); });
      op.apply(some);
      unrolled<burst>([&](int n) { reading(first + n) = some[n]; });
    }
  }

  __device__ void write_lines() const {
    const Index first = track_.pixel(first_line_) * arguments_.columns + number_;
    const Index step = (track_.pixel(1) - track_.pixel(0)) * arguments_.columns;
    const auto write = [&](auto* place, const auto& sample) {
      Precise earlier = reading(0);
      CENTERBURST_UNROLL_4
      for (int line = 0; line < lines_; ++line, place += step) {
        const Precise later = reading(line + 1);
        *place = sample(earlier, later, line);
        earlier = later;
      }
    };
    if (arguments_.is_levelled) {
      write(static_cast<float*>(arguments_.lines) + first, [&](Precise a, Precise b, int line) {
        return levelled_sample(a, b, wait_.share, memory_.levels[line]);
      });
    } else {
      write(static_cast<Precise*>(arguments_.lines) + first,
            [&](Precise a, Precise b, int /*line*/) { return a + towards(a, b, wait_.share); });
    }
  }

 private:
  [[nodiscard]] __device__ Precise& reading(int frame) const {
    return memory_.readings[frame][threadIdx.x];
  }

  __device__ void flag_saturated(const SaturationTest& levels) const {
    CENTERBURST_KEEP_LOOP
    for (int line = 0; line < lines_; ++line) {
      if (levels.is_reached(reading(line)) ||
          (wait_.share != 0 && levels.is_reached(reading(line + 1))))
        atomicOr(&memory_.flags[line], flag::saturated);
    }
  }

  const LineArguments& arguments_;
  const Track& track_;
  int first_line_;
  int lines_;
  int number_;
  Flight::Wait wait_;
  LineMemory& memory_;
};

__global__ void __launch_bounds__(line_threads)
    make_lines(const __grid_constant__ LineArguments arguments) {
  __shared__ LineMemory memory;
  const op::Assemble& assemble = arguments.assemble;
  // Neighbouring blocks share sectors of the frames, which they then find in the cache.
  const Track track(assemble.frames, blockIdx.x / arguments.blocks_per_track);
  const int first_line = blockIdx.x % arguments.blocks_per_track * (held_frames - 1);
  const int lines =
      min(static_cast<int>(assemble.frames.along.outputs.value()) - first_line, held_frames - 1);
  const int own_line = threadIdx.x;
  if (own_line < lines) memory.flags[own_line] = 0;
  __syncthreads();

  CENTERBURST_KEEP_LOOP
  for (int first = 0; first < arguments.columns; first += line_threads) {
    const bool has_column = first + threadIdx.x < arguments.columns;
    const Column column(arguments, track, first_line, lines, has_column ? first + threadIdx.x : 0,
                        memory);
    if (has_column) {
      visit_sample_type(assemble.frames.type,
                        [&]<class Sample>(Sample) { column.fetch<Sample>(); });
      arguments.ops.for_each([&](const auto& op, int /*width*/) { column.correct(op); });
    }
    if (first == 0 && arguments.is_levelled) {
      __syncthreads();
      if (own_line < lines) {
        memory.levels[own_line] = typical_level(min(arguments.columns, line_threads), [&](int c) {
          const Precise earlier = memory.readings[own_line][c];
          return earlier +
                 towards(earlier, memory.readings[own_line + 1][c], assemble.waits[c].share);
        });
      }
      __syncthreads();
    }
    if (has_column) column.write_lines();
  }
  __syncthreads();
  if (own_line < lines)
    arguments.flags[track.pixel(first_line + own_line)] = memory.flags[own_line];
}

}  // namespace

void launch_lines(const LineKernel& kernel, const SampleRows& rows, void* lines,
                  cudaStream_t stream) {
  const FrameView& frames = kernel.assemble.frames;
  const Index blocks_per_track = ceil_div(frames.along.outputs.value(), held_frames - 1);
  const LineArguments arguments{list_of<ReadingOpList>(kernel.ops),
                                kernel.assemble,
                                rows.samples,
                                Divisor(blocks_per_track),
                                kernel.numbers == HandedOn::levelled,
                                lines,
                                rows.flags};
  const auto blocks = static_cast<unsigned>(Track::count(frames, rows.pixels) * blocks_per_track);
  make_lines<<<blocks, line_threads, 0, stream>>>(arguments);
  check_launch();
}

}  // namespace centerburst::cuda
