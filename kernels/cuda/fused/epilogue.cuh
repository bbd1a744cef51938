#pragma once

// From the kept bins in a team's shared memory to its pixel's output. The ops go back and forth
// between the two halves of that memory.

#include "kernels/cuda/fused/team.cuh"

namespace centerburst::cuda::fused {

/// Lets the pixel's rows of the tables arrive while it is transformed.
template <class Team>
__device__ inline void prefetch_tables(const Arguments& arguments, Index pixel) {
  constexpr int threads = lesser(Team::threads, warp_size);
  if (threadIdx.x >= threads) return;
  arguments.epilogue.for_each([&]<class Op>(const Op& op, int /*width*/) {
    if constexpr (requires { op.for_each_spectrum([](const TableView&) {}); }) {
      op.for_each_spectrum([&](const TableView& table) {
        prefetch(table.row<float>(arguments.rows.first + pixel), table.width * sizeof(float),
                 threads);
      });
    }
  });
}

template <class Team>
__device__ inline void run_epilogue(const Arguments& arguments) {
  using Own = Group<Team::threads>;
  const SampleRows& rows = arguments.rows;
  const int half = arguments.team_floats / 2;
  const int width = arguments.width.value();
  // A team past the end has no bins, but helps to move those of the others.
  const bool has_bins = Team::pixel() < rows.pixels;
  float* const memory = Team::memory(arguments);
  int offset = 0;
  int input_width = arguments.after.floats();
  Team::sync();
  arguments.epilogue.for_each([&]<class Op>(const Op& op, int output_width) {
    if constexpr (suits_epilogue<Op>) {
      const Index number = rows.first + Team::pixel();
      std::uint32_t* flags = rows.flags - rows.first;
      const RowBuffers buffers{memory + offset,
                               memory + (half - offset),
                               input_width,
                               output_width,
                               1,
                               flags,
                               flags,
                               false,
                               number};
      if (has_bins) op.template run<Own>(buffers, number);
      offset = half - offset;
      input_width = output_width;
      Team::sync();
    }
  });
  if (has_bins && arguments.is_last && !arguments.epilogue.empty())
    flag_nans<Own>(memory + offset, width, rows.flags[Team::pixel()]);

  const WarpTeams<Team> warp;
  float* const output = arguments.spectra + warp.first_pixel * width;
  if constexpr (warp.count == 1) {
    if (has_bins) Own::fill(output, width, [&](int k) { return memory[offset + k]; });
  } else {
    const int count =
        static_cast<int>(lesser<Index>(rows.pixels - warp.first_pixel, warp.count)) * width;
    CENTERBURST_UNROLL_4
    for (int i = warp.thread; i < count; i += warp_size) {
      const unsigned team = i / arguments.width;
      output[i] = Team::memory(arguments, warp.first_team + team)[offset + i - team * width];
    }
  }
}

}  // namespace centerburst::cuda::fused
