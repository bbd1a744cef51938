#include "datasets/sweep_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "core/names.hpp"
#include "datasets/file_pattern.hpp"
#include "datasets/formats/mean_frame.hpp"
#include "datasets/opened_input.hpp"
#include "datasets/recorded_opd.hpp"
#include "datasets/sweep_files.hpp"
#include "stages/path_options.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

/// So many of each of two arrays are compared at once.
constexpr Index compared_samples = Index{1} << 17;

SweepFiles find_sweeps(const Options& source, const Config& config) {
  const CubeKeys keys = keys_of(source);
  SweepFiles files(list_sweep_files(location_of(source), keys.path, config),
                   source.find<std::string>("dataset"), keys);
  files.shares_zpd = gives_zpd_index(config);
  return files;
}

/// Counted from 0 among the axes of one file.
Index opd_axis_of_file(const Options& input, const SweepFiles& files) {
  const Shape& shape = files.first->info().shape;
  const Index rank = std::ssize(shape);
  auto axis = input.get<Index>("opd_axis");
  // This pair can only be meant for the stack of the files.
  if (axis == rank && input.find<Index>("sweep_axis") == 0) axis = -1;
  if (axis < -rank || axis >= rank) {
    input.reject("opd_axis",
                 fmt::format("is {}, but it counts the axes of one file, and {} ({}) has the axes "
                             "0 to {}. Choose one of them.",
                             axis, files.names.front(), to_string(shape), rank - 1));
  }
  axis = (axis + rank) % rank;
  if (const auto recorded = RecordedOpd(*files.first, files.first->measurement()).axis;
      recorded && recorded != axis) {
    input.reject("opd_axis", fmt::format("is axis {} of each file, and {} has its OPD on axis {}. "
                                         "Set it to that.",
                                         axis, files.names.front(), *recorded));
  }
  return axis;
}

/// Empty if the files have no sweeps of their own.
std::optional<Index> sweep_axis_of_file(const Options& input, const CubeReader& file,
                                        Index opd_axis, std::vector<std::string>& doubts) {
  const Shape& shape = file.info().shape;
  const Index rank = std::ssize(shape);
  const std::optional<Index> recorded = file.measurement().sweep_axis;
  const std::optional<Index> given = input.find<Index>("sweep_axis");
  // These name no axis of a file that could hold sweeps, so they mean the axis of the files.
  if (!given || given == -rank - 1 ||
      (given == 0 && (opd_axis == 0 || input.get<Index>("opd_axis") == rank)))
    return recorded;
  if (*given < -rank || *given >= rank) {
    input.reject("sweep_axis",
                 fmt::format("is {}, but it counts the axes of one file ({}). If only the files "
                             "are the sweeps, remove it.",
                             *given, to_string(shape)));
  }
  if (given == 0 && shape.front() > 1 && recorded != 0 &&
      !canonical_name(file.describe_axis(0).name).starts_with("sweep")) {
    doubts.push_back(fmt::format(
        "input.sweep_axis counts the axes of one file, so the {} places along axis 0 of each are "
        "taken as sweeps. If that is meant, write it as {}. If only the files are the sweeps, "
        "remove it.",
        shape.front(), -rank));
  }
  return (*given + rank) % rank;
}

SweepLayout settle_axes(Config& config, const SweepFiles& files, std::vector<std::string>& doubts) {
  Options& input = config.input;
  if (config.instrument.find_source("scan") != nullptr) {
    input.reject("sweeps",
                 "does not go with instrument.scan. If the files are the scan's frames, give them "
                 "as input.frames.");
  }
  const Shape& shape = files.first->info().shape;
  const Index rank = std::ssize(shape);
  const Index opd_axis = opd_axis_of_file(input, files);
  if (const auto own = sweep_axis_of_file(input, *files.first, opd_axis, doubts)) {
    input.set("opd_axis", opd_axis);
    if (files.first->measurement().sweep_axis == own) input.set("sweep_axis", *own);
    return {shape, opd_axis, *own, shape[*own]};
  }
  // Counted from the end, an axis is the same in a file and in the cube, which gains a first one.
  input.set("opd_axis", opd_axis - rank);
  input.set("sweep_axis", -rank - 1);
  return {with_axis(shape, 0, 1), opd_axis + 1, 0, 1};
}

bool has_two_directions(const Options& input) { return input.find<Index>("sweep_directions") == 2; }

/// Whether it has a value for each sample of each sweep.
bool follows_the_samples(const Options& source) {
  return holds_interferograms(source) || source.name().ends_with(".laser_signal") ||
         source.name().ends_with(".opd_positions");
}

bool is_map_of_detector(const Options& source) {
  return source.name().starts_with("dark.") || source.name().starts_with("flat_field.");
}

bool have_same_values(const CubeReader& a, const CubeReader& b) {
  const CubeInfo& info = a.info();
  if (info.shape != b.info().shape || info.format.is_complex != b.info().format.is_complex)
    return false;
  const Grid pieces(info.shape, grow_cell(info.shape, info.block, compared_samples));
  for (Index number = 0; number < pieces.size(); ++number) {
    const std::vector<double> of_a = read_as_doubles(a, pieces[number]);
    const std::vector<double> of_b = read_as_doubles(b, pieces[number]);
    // By their bits, so that NaN equals NaN.
    if (std::memcmp(of_a.data(), of_b.data(), of_a.size() * sizeof(double)) != 0) return false;
  }
  return true;
}

/// The attribute from which a blackbody view takes its temperature, or nothing.
std::string temperature_attribute_of(const Options& source) {
  for (const Options::Entry& entry : source.entries()) {
    if (entry.spec->name == "kelvin" && !entry.source.empty())
      return entry.source.front().get<std::string>("attribute");
  }
  return "";
}

}  // namespace

SweepInput::SweepInput(Config& config) : SweepInput(config, find_sweeps(config.input, config)) {}

SweepInput::SweepInput(Config& config, SweepFiles files)
    : config_(config),
      file_shape_(files.first->info().shape),
      layout_(settle_axes(config, files, doubts_)),
      geometry_({layout_.stored, files.first->info().format, files.names.front()}, config.input,
                config.instrument) {
  for (const fs::path name : files.names) names_.insert(real_path(name));
  if (const auto file = file_after_odd_gap(files.names);
      file && has_two_directions(config.input) && layout_.sweeps % 2 != 0) {
    doubts_.push_back(
        fmt::format("A number is missing before {}. If a file is lost, the sweeps from there on "
                    "are taken for the wrong direction.",
                    *file));
  }
  cube_ = stack_sweeps(std::move(files), layout_, doubts_);
}

std::shared_ptr<const CubeReader> SweepInput::open_source(Options& source) const {
  const bool is_series = names_sweeps(source);
  SweepFiles files = is_series ? find_sweeps(source, config_)
                               : SweepFiles({location_of(source)},
                                            source.find<std::string>("dataset"), keys_of(source));
  files.temperature_attribute = temperature_attribute_of(source);
  refuse_view_among_sweeps(source, files);
  if (holds_interferograms(source)) {
    // The rule of shapes could take the rows of a file that is just like a sweep's for sweeps.
    const bool is_one_sweep =
        files.first->info().shape == file_shape_ && file_shape_ != layout_.stored;
    if (!is_series && !is_one_sweep) return files.first;
  } else {
    const auto other =
        std::find_if(files.names.begin() + 1, files.names.end(), [&](const std::string& name) {
          return !have_same_values(*files.first, *files.open(name));
        });
    if (other == files.names.end()) {
      source.set("path", files.names.front());
      return files.first;
    }
    if (!follows_the_samples(source) && !is_map_of_detector(source)) {
      fail(ErrorKind::input,
           "{}: {} differs between {} and {}, and one must serve all sweeps. Choose its file with "
           "{}.",
           source.place(), source.name(), files.names.front(), *other, files.keys.path);
    }
  }
  const SweepLayout layout = layout_of(source, files);
  return stack_sweeps(std::move(files), layout);
}

bool SweepInput::is_in_input_files(const Options& source) const {
  return location_of(source) == location_of(config_.input);
}

bool SweepInput::names_sweeps(const Options& source) const {
  const bool is_mean_frame =
      rooted_dataset(source.find<std::string>("dataset").value_or("")) == formats::mean_dataset;
  return is_in_input_files(source) ||
         (follows_the_samples(source) && is_pattern(location_of(source)) && !is_mean_frame);
}

SweepLayout SweepInput::layout_of(const Options& source, const SweepFiles& files) const {
  const CubeInfo& info = files.first->info();
  const ArrayInfo array{info.shape, info.format,
                        fmt::format("{} in {}", info.dataset, files.names.front())};
  const std::vector<Index> opd_lengths = is_map_of_detector(source)
                                             ? std::vector<Index>{1, geometry_.samples}
                                             : std::vector<Index>{geometry_.samples};
  SweepLayout layout = layout_;
  if (info.shape == file_shape_) return layout;
  layout.stored = geometry_.fit_source(source, array, geometry_.pixel_shape, opd_lengths, true);
  const Index own = layout.stored[layout.sweep_axis];
  // In the input's files it is repeated file by file, so that each sweep meets its own file's.
  if (is_in_input_files(source) && layout_.sweeps % own == 0) return layout;
  if (is_in_input_files(source) && has_two_directions(config_.input) &&
      own % 2 != layout_.sweeps % 2) {
    fail(ErrorKind::input,
         "{}: {} has {} sweeps in each file and the input {}, so their directions would fall out "
         "of step. Choose one file for it with {}.",
         source.place(), source.name(), own, layout_.sweeps, files.keys.path);
  }
  layout.sweeps = own;
  return layout;
}

void SweepInput::refuse_view_among_sweeps(const Options& source, const SweepFiles& files) const {
  const bool is_view = is_compared_with_input(source) || is_map_of_detector(source);
  if (!is_view || is_in_input_files(source) ||
      rooted_dataset(files.first->info().dataset) != rooted_dataset(cube_->info().dataset))
    return;
  for (const fs::path name : files.names) {
    if (!names_.contains(real_path(name))) continue;
    fail(ErrorKind::input,
         "{} is {}, and would be averaged into the input too. Narrow input.sweeps.", name.string(),
         source.name());
  }
}

}  // namespace centerburst
