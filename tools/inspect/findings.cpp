#include "tools/inspect/findings.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "datasets/frame_files.hpp"
#include "datasets/recorded_opd.hpp"

namespace centerburst::inspection {
namespace {

constexpr Index most_listed_datasets = 40;
constexpr std::size_t most_sampled_datasets = 8;
constexpr Index shortest_interferogram = 8;
/// An axis is taken for its bursts only if they are this much clearer than along any other.
constexpr double least_lead = 1.5;
/// In steps. Beyond it, a config needs the positions themselves.
constexpr double most_unevenness = 0.01;

/// How closely a dataset is looked at.
enum class Role { bystander, candidate, main };

CubeKeys inspection_keys() { return {"FILE", "--dataset"}; }

void add_recorded_opd(const CubeReader& cube, Measurement& measurement) {
  if (measurement.opd_axis) return;
  const RecordedOpd recorded(cube, measurement);
  measurement.opd_axis = recorded.axis;
  if (recorded.unevenness < most_unevenness) measurement.opd_step_cm = recorded.step_cm;
}

std::optional<OpdAxis> find_opd_axis(const CubeReader& cube, Measurement& measurement, Role role) {
  if (const auto axis = measurement.opd_axis)
    return OpdAxis{*axis, "as the file says", measure_lines(cube, *axis)};

  const Shape& shape = cube.info().shape;
  std::vector<OpdAxis> axes;
  for (Index axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] < shortest_interferogram || shape[axis] > limits::samples) continue;
    axes.push_back(
        {axis, "the one along which there are centre bursts", measure_lines(cube, axis)});
    if (axes.back().statistics.lines == 0) {
      measurement.notes.push_back(
          fmt::format("Axis {} is not sampled: a line along it takes too long to read.", axis));
    }
  }
  if (axes.empty()) return std::nullopt;
  std::ranges::sort(axes, std::greater(), [](const OpdAxis& opd) { return opd.statistics.burst; });
  const double rival = axes.size() > 1 ? axes[1].statistics.burst : 0;
  if (axes[0].statistics.burst >= std::max(LineStatistics::least_burst, least_lead * rival))
    return axes[0];
  if (axes.size() > 1 || role != Role::main) return std::nullopt;
  return OpdAxis{axes[0].axis, "the only one that is long enough", axes[0].statistics};
}

DatasetFindings findings_of(std::unique_ptr<CubeReader> cube, Role role) {
  DatasetFindings findings;
  findings.name = cube->info().dataset;
  findings.measurement = cube->measurement();
  findings.is_sampled = role != Role::bystander;
  if (findings.is_sampled) {
    add_recorded_opd(*cube, findings.measurement);
    findings.opd = find_opd_axis(*cube, findings.measurement, role);
  }
  findings.cube = std::move(cube);
  return findings;
}

/// One dataset that cannot be read does not keep the others from being listed.
DatasetFindings try_dataset(const std::filesystem::path& path, const std::string& name, Role role) {
  try {
    return findings_of(open_cube(path, name, inspection_keys()), role);
  } catch (const Error& error) {
    DatasetFindings findings;
    findings.name = name;
    findings.problem = error.what();
    return findings;
  }
}

/// Null where a config would have to name one.
std::unique_ptr<CubeReader> open_default(const std::filesystem::path& path) {
  try {
    return open_cube(path, std::nullopt, inspection_keys());
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace

Findings examine_file(const InspectionRequest& request) {
  std::vector<std::string> names;
  // Frames are one cube, and slow to open twice.
  if (!request.dataset && !names_frames(request.path))
    names = list_datasets(request.path, inspection_keys());
  auto main = names.size() > 1 ? open_default(request.path)
                               : open_cube(request.path, request.dataset, inspection_keys());
  Findings findings;
  if (main) {
    std::erase(names, main->info().dataset);
    findings.datasets.push_back(findings_of(std::move(main), Role::main));
    findings.main = 0;
  }
  findings.unlisted = std::max<Index>(std::ssize(names) - most_listed_datasets, 0);
  names.resize(names.size() - findings.unlisted);
  for (const std::string& name : names) {
    const bool is_sampled = !findings.main && findings.datasets.size() < most_sampled_datasets;
    findings.datasets.push_back(
        try_dataset(request.path, name, is_sampled ? Role::candidate : Role::bystander));
  }

  const auto& datasets = findings.datasets;
  const auto is_readable = [](const DatasetFindings& one) { return one.problem.empty(); };
  const auto readable = std::ranges::find_if(datasets, is_readable);
  if (readable == datasets.end()) throw Error(ErrorKind::input, datasets.front().problem);
  findings.format = readable->measurement.format;
  // One that cannot be read may be the one that is meant.
  if (!findings.main && std::ranges::all_of(datasets, is_readable) &&
      std::ranges::count_if(datasets, &DatasetFindings::has_bursts) == 1) {
    findings.main = std::ranges::find_if(datasets, &DatasetFindings::has_bursts) - datasets.begin();
  }
  return findings;
}

}  // namespace centerburst::inspection
