#pragma once

// What the benchmark programs share. benchmarks/harness.py calls them as
//   <program> CONFIG SAMPLE_FOLDER
// and reads a JSON object of seconds from their output.

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <functional>

#include "core/timing.hpp"
#include "pipeline/job/job.hpp"

namespace centerburst::benchmark {

struct Workload {
  Config config;
  OpenedInput input;
  std::filesystem::path sample_folder;

  Workload(const char* config_path, const char* samples)
      : config(read_config(load_tree(config_path))), input(config), sample_folder(samples) {}

  [[nodiscard]] const Program& program() const { return input.plan.program(); }
  [[nodiscard]] Index pixels() const { return volume(input.geometry.pixel_shape); }

  void read_into(std::byte* samples) const {
    ReadScratch scratch;
    input.cube->read(Box::whole(input.cube->info().shape), samples, scratch);
  }

  /// Saves every 251st spectrum, which the harness compares with the other contenders'.
  void save_sample(const std::string& contender, const float* spectra) const {
    std::ofstream file(sample_folder / contender, std::ios::binary);
    for (Index pixel = 0; pixel < pixels(); pixel += 251) {
      file.write(reinterpret_cast<const char*>(spectra + pixel * program().output_floats),
                 program().output_bytes());
    }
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
