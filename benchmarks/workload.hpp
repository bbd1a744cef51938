#pragma once

// What the benchmark programs share. benchmarks/harness.py calls them as
//   <program> CONFIG SAMPLE_FOLDER
// and reads a JSON object of seconds from their output.

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <functional>

#include "core/timing.hpp"
#include "pipeline/job/resident_input.hpp"

namespace centerburst::benchmark {

inline const OpenedInput& measured(OpenedInput& input) {
  input.measure_motion({}, BackendKind::cpu);
  return input;
}

struct Workload {
  OpenedInput input;
  ResidentInput resident{measured(input)};
  const Options& run = input.config.run;
  const CubePlan& plan = input.plan.spectra;
  std::filesystem::path sample_folder;

  Workload(const char* config_path, const char* samples)
      : input(read_config(load_tree(config_path), {{"run.memory_mb=1e6", "the benchmark"}})),
        sample_folder(samples) {}

  [[nodiscard]] ResidentTiles tiles(BackendKind kind, const Backend& backend) const {
    return {kind, backend, run, plan, resident.cube(), plan.output.pixels};
  }

  /// Saves every 251st spectrum, which the harness compares with the other contenders'.
  void save_sample(const std::string& contender,
                   const std::function<const float*(Index)>& spectrum) const {
    std::ofstream file(sample_folder / contender, std::ios::binary);
    for (Index pixel = 0; pixel < volume(plan.output.pixels); pixel += 251)
      file.write(reinterpret_cast<const char*>(spectrum(pixel)), plan.program.output_bytes());
  }

  /// The median seconds from host memory to host memory.
  [[nodiscard]] double time(const char* contender, const Backend& backend,
                            const ResidentTiles& tiles, Index repeats) const {
    const Index floats = plan.program.output_floats;
    for (Index tile = 0; tile < tiles.grid().size(); ++tile)
      std::fill_n(tiles[tile].spectra, tiles[tile].pixels() * floats, 0.0F);
    ResidentRun runners(backend, tiles);
    const double seconds = time_repeats(repeats, [&] { runners.run(); }).median;
    save_sample(contender, [&](Index number) {
      const auto [batch, pixel] = tiles.find(unravel(number, plan.output.pixels));
      return batch.spectra + pixel * floats;
    });
    return seconds;
  }
};

inline int run_program(int count, char** arguments,
                       const std::function<Json(const Workload&)>& measure) {
  try {
    if (count != 3)
      throw std::invalid_argument("expected CONFIG SAMPLE_FOLDER; see docs/performance.md");
    fmt::print("{}\n", measure(Workload(arguments[1], arguments[2])).text());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace centerburst::benchmark
