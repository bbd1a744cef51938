#include "tools/simulate/simulated_file.hpp"

#include <fstream>
#include <sstream>

#include "core/error.hpp"
#include "tools/simulate/check.hpp"
#include "tools/simulate/config_text.hpp"
#include "tools/simulate/contents.hpp"
#include "tools/simulate/motion.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

constexpr const char* simulator_name = "centerburst simulator";

void protect_other_files(const fs::path& cube, const fs::path& config,
                         const std::string& new_text) {
  std::error_code absent;
  const bool has_cube = fs::is_regular_file(cube, absent);
  if (has_cube && read_root_attribute(cube, "program") != simulator_name) {
    fail(ErrorKind::output,
         "{} exists and is not a simulated cube. Choose another --output, or add --force.",
         cube.string());
  }
  if (!fs::is_regular_file(config, absent)) return;
  std::ostringstream present;
  present << std::ifstream(config).rdbuf();
  if (present.str() == new_text) return;
  if (has_cube && present.str() == read_root_attribute(cube, "config")) return;
  fail(ErrorKind::output,
       "{} exists and is not as the simulator wrote it for {}. Choose another --output, or add "
       "--force.",
       config.string(), cube.string());
}

}  // namespace

fs::path write_simulation(const Simulation& simulation, const SimulatedFile& file) {
  check_simulation(simulation, file);
  fs::path config = fs::path(file.path).replace_extension(".yaml");
  if (config == file.path) {
    fail(ErrorKind::config,
         "--output names the cube, and its config goes beside it. End it in .h5.");
  }
  const std::string text = simulated_config(simulation, file);
  if (!file.force) protect_other_files(file.path, config, text);

  const SimulatedContents contents(simulation, file);
  ArrayFile cube(file.path, contents.layout());
  contents.write(cube);
  cube.publish({{"program", simulator_name}, {"config", text}});
  write_text_file(config, text);
  return config;
}

std::string describe_size(const Simulation& simulation) {
  if (!simulation.scan)
    return fmt::format("{} pixels of {} samples", to_string(simulation.pixels), simulation.samples);
  const ScanExtent scan = scan_extent(simulation);
  return fmt::format("{} frames of {} pixels, which give {} lines", scan.frames,
                     to_string({simulation.pixels.back(), simulation.samples}), scan.lines);
}

}  // namespace centerburst
