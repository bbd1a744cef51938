// Times a config's cube in memory on all cores: the CPU backend, and the chain on FFTW.

#include "benchmarks/fftw_chain.hpp"
#include "benchmarks/workload.hpp"

#include "kernels/cpu/simd_kernels.hpp"

namespace centerburst::benchmark {
namespace {

constexpr Index repeats = 7;

/// On the tiles and threads that the CPU backend gets.
double time_fftw(Workload& workload, int batch) {
  workload.use(BackendKind::cpu, "simd", "auto");
  const Program& program = workload.program;
  const Tiling& tiling = workload.plan.setup(workload.plan.spectra()).tiling;
  const Grid tiles(workload.pixels, tiling.tile);
  const auto* samples = static_cast<const std::byte*>(workload.cube.source().resident()->data);
  std::vector<std::unique_ptr<Executor>> executors;
  while (std::ssize(executors) < tiling.workers)
    executors.push_back(make_fftw_chain(program, batch));
  ThreadPool pool(tiling.workers);
  const auto restore = [&](Index worker, Index number) {
    const Box box = tiles[number];
    const Index first = Box::whole(workload.pixels).offset_of(box.start);
    executors[worker]->run({box, samples + first * program.input_bytes(), 1,
                            workload.cube.spectra() + first * program.output_floats});
  };
  const double seconds =
      time_repeats(repeats, [&] { pool.for_each(tiles.size(), restore); }).median;
  workload.save_sample("fftw");
  return seconds;
}

Json measure(Workload& workload) {
  std::vector<Json::Member> seconds;
  for (const cpu::SimdKernels* kernels : cpu::supported_kernels()) {
    workload.use(BackendKind::cpu, "simd", kernels->name);
    seconds.push_back({kernels->name, workload.time(kernels->name, repeats)});
  }
  seconds.push_back({"fftw", std::min(time_fftw(workload, 1), time_fftw(workload, 4))});
  return Json::object(seconds);
}

}  // namespace
}  // namespace centerburst::benchmark

int main(int argc, char** argv) {
  return centerburst::benchmark::run_program(argc, argv, centerburst::benchmark::measure);
}
