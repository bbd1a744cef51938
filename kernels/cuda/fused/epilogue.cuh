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

/// Returns where in the team's memory the result starts.
template <class Team>
__device__ inline int run_epilogue(const Arguments& arguments) {
  using Own = Group<Team::threads, Inputs::far>;
  const SampleRows& rows = arguments.rows;
  const int half = arguments.team_floats / 2;
  const bool has_bins = Team::pixel() < rows.pixels;
  float* const memory = Team::memory(arguments);
  int offset = 0;
  int input_width = arguments.after.floats();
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
  return offset;
}

/// A team past the end has no bins, but helps to move those of the others in its warp.
template <class Team>
__device__ inline void write_output(const Arguments& arguments, int offset, bool flags_nans) {
  const SampleRows& rows = arguments.rows;
  const int width = arguments.width.value();
  const bool has_bins = Team::pixel() < rows.pixels;
  const float* result = Team::memory(arguments) + offset;
  const WarpTeams<Team> warp;
  float* const output = arguments.spectra + warp.first_pixel * width;
  if constexpr (warp.count == 1) {
    if (!has_bins) return;
    std::uint32_t& flags = rows.flags[Team::pixel()];
    const std::uint32_t earlier = flags_nans && threadIdx.x == 0 ? flags : 0;
    // Stays 0 unless it meets a value that is not finite.
    float taint = 0;
    Group<Team::threads, Inputs::far>::fill(output, width, [&](int k) {
      taint = fmaf(result[k], 0, taint);
      return result[k];
    });
    if (!flags_nans) return;
    const bool has_nan =
        Team::warps > 1 ? __syncthreads_or(taint != 0) : __any_sync(whole_warp, taint != 0);
    if (has_nan && threadIdx.x == 0) flags = earlier | nan_flag(earlier);
  } else {
    if (has_bins && flags_nans)
      flag_nans<Group<Team::threads>>(result, width, rows.flags[Team::pixel()]);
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
