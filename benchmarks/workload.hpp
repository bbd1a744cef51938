#pragma once

// What the benchmark programs share. benchmarks/harness.py calls them as
//   <program> CONFIG SAMPLE_FOLDER
// and reads a JSON object of seconds from their output.

#include <cstdio>
#include <fstream>
#include <functional>
#include <stdexcept>

#include "core/timing.hpp"
#include "datasets/config_file.hpp"
#include "pipeline/runner.hpp"
#include "tools/bench/resident_cube.hpp"

namespace centerburst::benchmark {

/// A config's whole cube in memory.
struct Workload {
  OpenedInput input;
  ResidentCube cube{input};
  const engine::Plan& plan = *input.plan;
  const Program& program = plan.spectra().program;
  const Shape& pixels = plan.spectra().output.pixels;
  std::filesystem::path sample_folder;

  Workload(const char* config_path, const char* samples)
      : input(read_config(load_tree(config_path), {{"run.memory_mb=1e6", "the benchmark"},
                                                   {"run.validate=none", "the benchmark"}})),
        sample_folder(samples) {}

  /// Fits the plan to a backend, with one key of `run` changed, and clears the spectra.
  void use(BackendKind kind, std::string_view key, const std::string& value) {
    Options run = input.config.run;
    run.set(key, value);
    cube.fit_plan({kind, run}, pixels);
    cube.move_to_backend();
    std::fill_n(cube.spectra(), volume(pixels) * program.output_floats, 0.0F);
  }

  /// Saves every 251st spectrum, which the harness compares with the other contenders'.
  void save_sample(const std::string& contender) const {
    std::ofstream file(sample_folder / contender, std::ios::binary);
    for (Index pixel = 0; pixel < volume(pixels); pixel += 251)
      file.write(reinterpret_cast<const char*>(cube.spectra() + pixel * program.output_floats),
                 program.output_bytes());
  }

  /// The median seconds from host memory to host memory.
  [[nodiscard]] double time(const char* contender, Index repeats) const {
    engine::Runner runner(plan);
    ArraySink sink = cube.sink();
    const double seconds = time_repeats(repeats, [&] { runner.run(cube.source(), sink); }).median;
    save_sample(contender);
    return seconds;
  }
};

inline int run_program(int count, char** arguments, const std::function<Json(Workload&)>& measure) {
  try {
    if (count != 3)
      throw std::invalid_argument("expected CONFIG SAMPLE_FOLDER; see docs/performance.md");
    Workload workload(arguments[1], arguments[2]);
    fmt::print("{}\n", measure(workload).text());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace centerburst::benchmark
