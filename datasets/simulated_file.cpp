#include "datasets/simulated_file.hpp"

#include <algorithm>
#include <fstream>
#include <numeric>
#include <sstream>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/limits.hpp"
#include "core/parallel.hpp"
#include "datasets/array_file.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

constexpr const char* program_name = "centerburst simulator";

void check(const Simulation& simulation) {
  if (simulation.samples < 2 || simulation.samples > limits::samples) {
    fail(ErrorKind::config, "--samples must be from 2 to {}.", limits::samples);
  }
  if (simulation.zpd < 0 || simulation.zpd >= simulation.samples) {
    fail(ErrorKind::config, "--zpd must be from 0 to {}, the last sample.", simulation.samples - 1);
  }
  if (!(simulation.noise >= 0 && simulation.noise <= 65535)) {
    fail(ErrorKind::config, "--noise must be from 0 to 65535 counts.");
  }
  if (simulation.pixels.empty() || std::ssize(simulation.pixels) >= limits::rank ||
      std::ranges::min(simulation.pixels) < 1) {
    fail(ErrorKind::config, "--pixels takes 1 to {} lengths above 0, such as 64x64.",
         limits::rank - 1);
  }
}

std::string config_text(const fs::path& cube, bool frame_first, Index zero_fill) {
  // A JSON string is a YAML string, whatever the file is called.
  return fmt::format(R"(# Restores a simulated cube.
input:
  path: {}
  dataset: /interferogram
  opd_axis: {}
instrument:
  laser_wavenumber: {}
  sample_spacing: {}
stages:
  - dc_removal
  - apodization: {{window: blackman_harris_3}}
  - phase_correction: {{method: mertz}}
  - fft: {{zero_fill: {}}}
output:
  path: {}
)",
                     Json(cube.filename().string()).text(), frame_first ? 0 : -1,
                     Simulation::laser_wavenumber, Simulation::sample_spacing, zero_fill,
                     Json(cube.stem().string() + "_spectra.h5").text());
}

void protect_other_files(const fs::path& cube, const fs::path& config) {
  std::error_code absent;
  if (fs::is_regular_file(cube, absent) && read_root_attribute(cube, "program") != program_name) {
    fail(ErrorKind::output,
         "{} exists and is not a simulated cube. Choose another --output, or "
         "add --force.",
         cube.string());
  }
  if (!fs::is_regular_file(config, absent)) return;
  std::ostringstream present;
  present << std::ifstream(config).rdbuf();
  for (const bool frame_first : {false, true}) {
    for (const Index zero_fill : {1, 2}) {
      if (present.str() == config_text(cube, frame_first, zero_fill)) return;
    }
  }
  fail(ErrorKind::output,
       "{} exists and is not as the simulator wrote it. Choose another --output, or add --force.",
       config.string());
}

FileLayout make_layout(const Simulation& simulation, const SimulatedFile& file) {
  FileLayout layout;
  const Index rank = std::ssize(simulation.pixels);
  for (Index axis = 0; axis < rank; ++axis) {
    const std::string name = axis == rank - 1   ? "x"
                             : axis == rank - 2 ? "y"
                                                : fmt::format("axis_{}", axis);
    layout.scales.push_back({"/" + name, simulation.pixels[axis]});
  }
  Shape pixel_axes(rank);
  std::iota(pixel_axes.begin(), pixel_axes.end(), 0);

  layout.scales.push_back({"/sample", simulation.samples});
  layout.arrays.push_back({"/interferogram",
                           SampleType::uint16,
                           with_axis(pixel_axes, file.frame_first ? 0 : rank, rank),
                           false,
                           {{"units", "counts"}}});
  if (file.with_truth) {
    const Index length = simulation.transform_length();
    const auto wavenumber = [length](Index bin) {
      return static_cast<double>(bin) * (1 / Simulation::opd_step_cm) / static_cast<double>(length);
    };
    layout.scales.push_back(
        {"/truth/wavenumber", length / 2 + 1, {{"units", "cm-1"}}, {}, wavenumber});
    layout.arrays.push_back(
        {"/truth/spectra", SampleType::float32, with_axis(pixel_axes, rank, rank + 1)});
  }
  return layout;
}

/// Calls `generate(pixels, first, count, values)` on all cores for the pieces of an array whose
/// `axis` has `length` values for each pixel.
template <class T, class Generate>
void fill(const RawArray& array, const Shape& pixels, Index axis, Index length,
          const Generate& generate) {
  const Shape shape = with_axis(pixels, axis, length);
  // Many values of each pixel in a piece, since its properties are worked out once for each piece.
  Shape granule(shape.size(), 1);
  granule[axis] = std::min<Index>(length, 64);
  const Grid pieces(shape, grow_cell(shape, granule, mebibyte));
  run_workers(available_threads(), pieces.size(), [&](Index /*worker*/, WorkQueue& queue) {
    std::vector<T> values(volume(pieces.cell()));
    while (const auto number = queue.next()) {
      const Box piece = pieces[*number];
      generate(Box{without_axis(piece.start, axis), without_axis(piece.extent, axis)},
               piece.start[axis], piece.extent[axis], values.data());
      array.write(piece, values.data());
    }
  });
}

}  // namespace

fs::path write_simulation(const Simulation& simulation, const SimulatedFile& file) {
  check(simulation);
  fs::path config = fs::path(file.path).replace_extension(".yaml");
  if (config == file.path) {
    fail(ErrorKind::config,
         "--output names the cube, and its config goes beside it. End it in .h5.");
  }

  if (!file.force) protect_other_files(file.path, config);

  ArrayFile cube(file.path, make_layout(simulation, file));
  const SimulatedInstrument instrument(simulation);
  const Index rank = std::ssize(simulation.pixels);
  fill<std::uint16_t>(cube.array(0), simulation.pixels, file.frame_first ? 0 : rank,
                      simulation.samples,
                      [&](const Box& pixels, Index first, Index count, std::uint16_t* counts) {
                        instrument.record(pixels, first, count, counts,
                                          file.frame_first ? volume(pixels.extent) : 1,
                                          file.frame_first ? 1 : count);
                      });
  if (file.with_truth) {
    fill<float>(cube.array(1), simulation.pixels, rank, simulation.transform_length() / 2 + 1,
                [&](const Box& pixels, Index first, Index count, float* spectra) {
                  instrument.true_spectra(pixels, first, count, spectra);
                });
  }
  cube.publish({{"program", program_name}});
  write_text_file(config, config_text(file.path, file.frame_first, simulation.zero_fill()));
  return config;
}

}  // namespace centerburst
