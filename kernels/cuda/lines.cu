// A LineKernel. A block makes some lines of one track, and each of its threads follows a column
// through their frames.

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/track.hpp"

namespace centerburst::cuda {
namespace {

constexpr int line_threads = 128;
/// That a thread holds.
constexpr int held_frames = 32;

/// Each lies between two frames, and needs a margin of further ones.
CENTERBURST_INLINE constexpr int lines_of_block(int margin) { return held_frames - 1 - 2 * margin; }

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

template <int Margin>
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
    const Sample* column =
        static_cast<const Sample*>(arguments_.assemble.frames.stored) + track_.reading(0, number_);
    const int first = first_line_ + wait_.frames - Margin;
    const int last = min(first + lines_ + 2 * Margin, track_.last_frame());
    const SaturationTest levels(arguments_.assemble.load.saturation);
    bool may_be_saturated = false;
    CENTERBURST_KEEP_LOOP
    for (int turn = -wait_.frames; turn < held_frames - wait_.frames; turn += burst) {
      const auto frame_at = [&](int n) { return (turn + n) & (held_frames - 1); };
      Registers<Sample, burst> some;
      unrolled<burst>([&](int n) {
        const int frame = min(max(first + frame_at(n), track_.first_frame()), last);
        some[n] = __ldg(column + frame * track_.frame_stride());
      });
      auto low = +some[0];
      auto high = low;
      unrolled<burst>([&](int n) {
        reading(frame_at(n)) = precise(some[n]);
        low = min(low, +some[n]), high = max(high, +some[n]);
      });
      may_be_saturated |=
          levels.is_reached(precise(static_cast<Sample>(low)), precise(static_cast<Sample>(high)));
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
    Registers<float, steps> weights;
    unrolled<steps>([&](int n) { weights[n] = weight(n, number_); });
    const auto write = [&](auto* place, const auto& sample) {
      // Unrolled, so that each step is worked out once and stays in a register.
      Registers<float, held_frames - 1> rises;
      Precise earlier = reading(0);
      unrolled<held_frames - 1>([&](int frame) {
        const Precise later = reading(frame + 1);
        rises[frame] = difference(later, earlier);
        earlier = later;
        const int line = frame - 2 * Margin;
        if (line < 0 || line >= lines_) return;
        const float added = towards<Margin>(
            wait_.share, [&](int n) { return weights[n]; }, [&](int n) { return rises[line + n]; });
        place[line * step] = sample(reading(line + Margin), added, line);
      });
    };
    if (arguments_.is_levelled) {
      write(static_cast<float*>(arguments_.lines) + first, [&](Precise own, float added, int line) {
        return levelled_sample(own, added, memory_.levels[line]);
      });
    } else {
      write(static_cast<Precise*>(arguments_.lines) + first,
            [&](Precise own, float added, int /*line*/) { return own + added; });
    }
  }

  /// Of any of the first columns.
  [[nodiscard]] __device__ Precise sample(int line, int column) const {
    const auto at = [&](int n) { return memory_.readings[line + n][column]; };
    return at(Margin) + towards<Margin>(
                            arguments_.assemble.waits[column].share,
                            [&](int n) { return weight(n, column); },
                            [&](int n) { return difference(at(n + 1), at(n)); });
  }

 private:
  static constexpr int steps = 2 * Margin + 1;

  [[nodiscard]] __device__ float weight(int step, int column) const {
    return __ldg(&arguments_.assemble.step_weights[step * arguments_.columns + column]);
  }

  [[nodiscard]] __device__ Precise& reading(int frame) const {
    return memory_.readings[frame][threadIdx.x];
  }

  __device__ void flag_saturated(const SaturationTest& levels) const {
    CENTERBURST_KEEP_LOOP
    for (int frame = 0; frame < lines_ + steps; ++frame) {
      if (!levels.is_reached(reading(frame))) continue;
      const int first = wait_.share != 0 ? frame - steps : frame - Margin;
      const int last = wait_.share != 0 ? frame : frame - Margin;
      CENTERBURST_KEEP_LOOP
      for (int line = max(first, 0); line <= min(last, lines_ - 1); ++line)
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

template <int Margin>
__global__ void __launch_bounds__(line_threads)
    make_lines(const __grid_constant__ LineArguments arguments) {
  __shared__ LineMemory memory;
  const op::Assemble& assemble = arguments.assemble;
  // Neighbouring blocks share sectors of the frames, which they then find in the cache.
  const Track track(assemble.frames, blockIdx.x / arguments.blocks_per_track);
  const int first_line = blockIdx.x % arguments.blocks_per_track * lines_of_block(Margin);
  const int lines = min(static_cast<int>(assemble.frames.along.outputs.value()) - first_line,
                        lines_of_block(Margin));
  const int own_line = threadIdx.x;
  if (own_line < lines) memory.flags[own_line] = 0;
  __syncthreads();

  CENTERBURST_KEEP_LOOP
  for (int first = 0; first < arguments.columns; first += line_threads) {
    const bool has_column = first + threadIdx.x < arguments.columns;
    const Column<Margin> column(arguments, track, first_line, lines,
                                has_column ? first + threadIdx.x : 0, memory);
    if (has_column) {
      visit_sample_type(assemble.frames.type,
                        [&]<class Sample>(Sample) { column.template fetch<Sample>(); });
      arguments.ops.for_each([&](const auto& op, int /*width*/) { column.correct(op); });
    }
    if (first == 0 && arguments.is_levelled) {
      __syncthreads();
      if (own_line < lines) {
        memory.levels[own_line] = typical_level(min(arguments.columns, line_threads),
                                                [&](int c) { return column.sample(own_line, c); });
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
  const Index blocks_per_track =
      ceil_div(frames.along.outputs.value(), lines_of_block(kernel.assemble.margin));
  const LineArguments arguments{list_of<ReadingOpList>(kernel.ops),
                                kernel.assemble,
                                rows.samples,
                                Divisor(blocks_per_track),
                                kernel.numbers == HandedOn::levelled,
                                lines,
                                rows.flags};
  const auto blocks = static_cast<unsigned>(Track::count(frames, rows.pixels) * blocks_per_track);
  (kernel.assemble.margin > 0 ? make_lines<tap_margin>
                              : make_lines<0>)<<<blocks, line_threads, 0, stream>>>(arguments);
  check_launch();
}

}  // namespace centerburst::cuda
