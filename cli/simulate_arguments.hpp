#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>

#include "cli/arguments.hpp"

namespace centerburst::cli {

/// What `restore simulate` was told. The rest comes from the workload.
class SimulateArguments {
 public:
  void add_to(CLI::App& app);
  [[nodiscard]] SimulateCommand command() const;

 private:
  void add_cube_options(CLI::App& app);
  void add_scene_options(CLI::App& app);
  void add_motion_options(CLI::App& app);
  void add_scan_options(CLI::App& app);
  void add_detector_options(CLI::App& app);

  std::string output_ = "cube.h5";
  std::optional<std::string> workload_;
  std::vector<Index> pixels_;
  std::vector<Index> background_pixels_;
  std::optional<Index> samples_;
  std::optional<Index> zpd_;
  std::string scene_ = "gases";
  bool background_ = false;
  std::vector<std::string> bad_sweeps_;
  Simulation simulation_{{64, 64}, 2000, 1000};
  SimulatedFile file_;
};

}  // namespace centerburst::cli
