#pragma once

// What brings a pixel's samples into its team's shared memory, where it needs to go through there.

#include "kernels/cuda/fused/team.cuh"
#include "kernels/cuda/zpd_and_flags.cuh"

namespace centerburst::cuda::fused {

/// Leaves the corrected samples as Precise numbers.
template <class Team>
__device__ inline Earlier run_prologue(const Arguments& arguments, Index number) {
  PixelSamples pixel(arguments.rows, number, Team::memory(arguments));
  // Known to the compiler, these spare it the code for other kinds of rows.
  pixel.parts = 1;
  pixel.is_frame_row = false;
  arguments.load.run<Group<Team::threads>>(pixel, arguments.rows);
  correct<Group<Team::threads>>(arguments.prologue, pixel);
  Team::sync();
  return {pixel.flags, pixel.zpd};
}

/// Copies the rows of a warp's teams as they are stored, a word for each sample.
template <class Team, class Sample>
__device__ inline void stage_rows(const Arguments& arguments) {
  constexpr int length = Team::threads * values_per_thread;
  const WarpTeams<Team> warp;
  const SampleRows& rows = arguments.rows;
  const Index first = lesser(warp.first_pixel, rows.pixels - 1);
  const Sample* stored = static_cast<const Sample*>(rows.data) + first * rows.samples;
  const int last =
      static_cast<int>(lesser<Index>(rows.pixels - first, warp.count)) * rows.samples - 1;
  const auto for_each_slot = [&](const auto& visit) {
    unrolled<values_per_thread>(
        [&](int r) { visit(r, r * warp_size / length, r * warp_size % length + warp.thread); });
  };
  Registers<unsigned, values_per_thread> words;
  for_each_slot([&](int r, int team, int i) {
    words[r] = __ldg(stored + min(team * rows.samples + i, last));
  });
  for_each_slot([&](int r, int team, int i) {
    reinterpret_cast<unsigned*>(Team::memory(arguments, warp.first_team + team))[i] = words[r];
  });
  Team::sync();
}

}  // namespace centerburst::cuda::fused
