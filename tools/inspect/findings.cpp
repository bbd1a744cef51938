#include "tools/inspect/findings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst::survey {
namespace {

constexpr Index most_listed_datasets = 40;
constexpr std::size_t most_sampled_datasets = 8;
constexpr Index shortest_interferogram = 8;
/// An axis is taken for its bursts only if they are this much clearer than along any other.
constexpr double least_lead = 1.5;
/// Larger coordinates are not read.
constexpr Index longest_described_axis = Index{1} << 22;

/// How closely a dataset is looked at.
enum class Role { bystander, candidate, main };

CubeKeys survey_keys() { return {"FILE", "--dataset"}; }

bool is_named_opd(const Axis& axis) {
  const std::string name = formats::lower_case(axis.name);
  return name == "opd" || name.starts_with("opd_") || name == "optical_path_difference" ||
         name == "retardation";
}

std::optional<double> centimetres_per_unit(const Axis& axis) {
  static const std::map<std::string, double> units{{"m", 100},       {"cm", 1},    {"mm", 0.1},
                                                   {"um", 1e-4},     {"µm", 1e-4}, {"μm", 1e-4},
                                                   {"micron", 1e-4}, {"nm", 1e-7}};
  const auto attribute = std::ranges::find(axis.attributes, "units", &Attribute::name);
  if (attribute == axis.attributes.end()) return std::nullopt;
  const auto unit = units.find(std::get<std::string>(attribute->value));
  return unit != units.end() ? std::optional(unit->second) : std::nullopt;
}

/// Nothing unless the positions ascend evenly, to a hundredth of a step.
std::optional<double> even_step(const Axis::Coordinates& coordinates) {
  return std::visit(
      []<class List>(const List& positions) -> std::optional<double> {
        if constexpr (requires { positions[0] / 2; }) {
          const auto at = [&](Index i) { return static_cast<double>(positions[i]); };
          const Index last = std::ssize(positions) - 1;
          const double step = (at(last) - at(0)) / static_cast<double>(last);
          for (Index i = 0; i <= last; ++i) {
            if (!(std::abs(at(i) - at(0) - static_cast<double>(i) * step) < 0.01 * step))
              return std::nullopt;
          }
          return step;
        }
        return std::nullopt;
      },
      coordinates);
}

/// Only an axis that is called the OPD gives the step: a mirror's position is half of it.
void read_named_opd_axis(const CubeReader& cube, Measurement& measurement) {
  const Shape& shape = cube.info().shape;
  for (Index number = 0; number < std::ssize(shape) && !measurement.opd_axis; ++number) {
    if (shape[number] < 2 || shape[number] > longest_described_axis) continue;
    const Axis axis = cube.describe_axis(number);
    if (!is_named_opd(axis)) continue;
    measurement.opd_axis = number;
    const auto step = even_step(axis.coordinates);
    const auto unit = centimetres_per_unit(axis);
    if (step && unit) measurement.opd_step_cm = *step * *unit;
  }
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
    read_named_opd_axis(*cube, findings.measurement);
    findings.opd = find_opd_axis(*cube, findings.measurement, role);
  }
  findings.cube = std::move(cube);
  return findings;
}

/// One dataset that cannot be read does not keep the others from being listed.
DatasetFindings try_dataset(const std::filesystem::path& path, const std::string& name, Role role) {
  try {
    return findings_of(open_cube(path, name, survey_keys()), role);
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
    return open_cube(path, std::nullopt, survey_keys());
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace

Findings survey_file(const SurveyRequest& request) {
  std::vector<std::string> names;
  if (!request.dataset) names = list_datasets(request.path, survey_keys());
  auto main = names.size() > 1 ? open_default(request.path)
                               : open_cube(request.path, request.dataset, survey_keys());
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
  const auto readable = std::ranges::find(datasets, "", &DatasetFindings::problem);
  if (readable == datasets.end()) throw Error(ErrorKind::input, datasets.front().problem);
  findings.format = readable->measurement.format;
  // The largest dataset is likely the one that is meant, also when it cannot be read.
  if (!findings.main && datasets.front().cube &&
      std::ranges::count_if(datasets, &DatasetFindings::has_bursts) == 1) {
    findings.main = std::ranges::find_if(datasets, &DatasetFindings::has_bursts) - datasets.begin();
  }
  return findings;
}

}  // namespace centerburst::survey
