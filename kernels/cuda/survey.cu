// The steps of a survey, with a block for each job, and the copy of its sample out of an array.

#include "kernels/cuda/device_survey.hpp"
#include "kernels/cuda/group.cuh"
#include "kernels/cuda/runtime.hpp"
#include "kernels/survey/job.hpp"

namespace centerburst::cuda {
namespace {

constexpr int survey_threads = 512;

__global__ void __launch_bounds__(survey_threads)
    take_step(const __grid_constant__ survey::Work work, survey::Jobs jobs, std::byte* scratch,
              Index job_bytes) {
  for (int job = blockIdx.x; job < jobs.count; job += gridDim.x) {
    survey::do_job<Group<>>(work, jobs.step, job, scratch + blockIdx.x * job_bytes);
    __syncthreads();
  }
}

constexpr int gather_threads = 256;

/// A box of an array, and where its elements go. The fastest axis comes first.
struct StridedCopy {
  int rank = 0;
  Registers<Divisor, limits::rank + 1> extent = {};
  Registers<Index, limits::rank + 1> from = {};
  Registers<Index, limits::rank + 1> to = {};
};

template <class Word>
__global__ void __launch_bounds__(gather_threads)
    gather_rows(const Word* from, Word* to, const __grid_constant__ StridedCopy copy,
                unsigned count) {
  unsigned rest = blockIdx.x * gather_threads + threadIdx.x;
  if (rest >= count) return;
  for (int axis = 0; axis < copy.rank; ++axis) {
    const unsigned position = rest % copy.extent[axis];
    rest = rest / copy.extent[axis];
    from += position * copy.from[axis];
    to += position * copy.to[axis];
  }
  *to = *from;
}

}  // namespace

void enqueue_survey(const survey::Work& work, std::span<const survey::Jobs> steps,
                    std::byte* scratch, CudaStream stream) {
  for (const survey::Jobs& jobs : steps) {
    take_step<<<std::min(jobs.count, most_survey_jobs), survey_threads, 0, stream>>>(
        work, jobs, scratch, survey::scratch_bytes(work));
    check_launch();
  }
}

void enqueue_box_as_rows(const Box& array, const void* from, const Box& box, Index opd_axis,
                         SampleFormat format, void* rows, CudaStream stream) {
  StridedCopy copy;
  const auto add_axis = [&](Index length, Index from_stride, Index to_stride) {
    if (length == 1) return;
    copy.extent[copy.rank] = Divisor(length);
    copy.from[copy.rank] = from_stride;
    copy.to[copy.rank++] = to_stride;
  };
  const Index parts = format.parts();
  add_axis(parts, 1, 1);
  Index from_stride = parts;
  Index row_stride = parts * box.extent[opd_axis];
  for (Index axis = std::ssize(box.extent) - 1; axis >= 0; --axis) {
    add_axis(box.extent[axis], from_stride, axis == opd_axis ? parts : row_stride);
    from_stride *= array.extent[axis];
    if (axis != opd_axis) row_stride *= box.extent[axis];
  }
  const auto count = static_cast<unsigned>(volume(box.extent) * parts);
  const auto launch = [&]<class Word>(Word) {
    gather_rows<<<static_cast<unsigned>(ceil_div(count, gather_threads)), gather_threads, 0,
                  stream>>>(static_cast<const Word*>(from) + array.offset_of(box.start) * parts,
                            static_cast<Word*>(rows), copy, count);
  };
  const Index bytes = format.bytes() / parts;
  bytes == 1   ? launch(std::uint8_t{})
  : bytes == 2 ? launch(std::uint16_t{})
  : bytes == 4 ? launch(std::uint32_t{})
               : launch(std::uint64_t{});
  check_launch();
}

}  // namespace centerburst::cuda
