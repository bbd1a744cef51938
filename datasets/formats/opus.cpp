// Bruker OPUS: the interferograms of a sample and of its background, from one detector or two.

#include <fmt/format.h>

#include <algorithm>

#include "datasets/formats/encoding.hpp"
#include "datasets/formats/formats.hpp"
#include "datasets/formats/opus_processing.hpp"
#include "datasets/formats/opus_series.hpp"
#include "datasets/formats/raw_cube.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst::formats {
namespace opus {
namespace {

struct Dataset {
  std::string name;
  Recording recording;
  /// Whether the detector's nonlinearity is corrected, as OPUS did.
  bool is_corrected;
  /// Set if it is only one sweep of a background, to serve a sample of that direction.
  std::optional<Directions> part = {};
};

/// A scan that was to run both ways has one sweep if none in some direction was good.
Directions directions_of(const Parameters& parameters, std::optional<Directions> counted = {}) {
  const std::string mode = parameters.text("AQM");
  if (mode != "DD" && mode != "SD") return Directions::forward;
  return counted.value_or(parameters.number("GBW") == 0   ? Directions::forward
                          : parameters.number("GFW") == 0 ? Directions::backward
                                                          : Directions::both);
}

/// The first is the default.
std::vector<Dataset> datasets_in(const Directory& directory) {
  std::vector<Dataset> datasets;

  const auto add = [&](const Recording& recording) {
    if (directory.find(recording) == nullptr) return;
    const auto [owner, detector, series] = recording;
    const bool has_single_too = series != 0 && directory.find({owner, detector, 0}) != nullptr;
    const std::string name =
        fmt::format("/{}{}{}", owner == of_sample ? "sample" : "background",
                    detector != 0 ? "_2" : "", has_single_too ? "_series" : "");
    const Parameters parameters = directory.parameters(recording);
    const bool is_corrected =
        parameters.number("NLA").value_or(0) != 0 && parameters.number("NLI") != 0;
    datasets.push_back({name, recording, is_corrected});
    if (is_corrected) datasets.push_back({name + "_uncorrected", recording, false});
    if (owner != of_background || series != 0 || directions_of(parameters) != Directions::both)
      return;
    datasets.push_back({name + "_forward", recording, is_corrected, Directions::forward});
    datasets.push_back({name + "_backward", recording, is_corrected, Directions::backward});
  };
  for (const std::uint32_t owner : {of_sample, of_background}) {
    for (const std::uint32_t detector : {0U, of_second_detector}) {
      for (const std::uint32_t series : {0U, of_series}) add({owner, detector, series});
    }
  }
  if (datasets.empty()) {
    directory.file().reject(
        "holds no interferogram. Have OPUS save the sample's interferogram with the measurement.");
  }
  return datasets;
}

std::vector<std::string> names_of(const std::vector<Dataset>& datasets) {
  std::vector<std::string> names(datasets.size());
  std::ranges::transform(datasets, names.begin(), &Dataset::name);
  return names;
}

/// For a stored x, y is `scale` x, and the corrected sample NLA (y + NLB y^2).
Encoding encoding_of(const Parameters& parameters, double scale, bool is_corrected) {
  if (!is_corrected) return {.scale = scale};
  const double gain = scale * parameters.number("NLA").value_or(1);
  return {.scale = gain, .curvature = gain * scale * parameters.number("NLB").value_or(0)};
}

/// What the other datasets mean to a run of `own`. `is_named` if the user has chosen it.
void relate(const Dataset& own, Directions directions, const std::vector<Dataset>& all,
            bool is_named, Measurement& measurement) {
  const auto [owner, detector, series] = own.recording;
  measurement.detector = detector == 0 ? 1 : 2;
  if (!is_named && owner != of_sample) measurement.stands_in_for = "sample";
  for (const Dataset& other : all) {
    if (other.name.ends_with("_uncorrected") || other.name == own.name ||
        other.part.value_or(directions) != directions)
      continue;
    const Recording& recording = other.recording;
    if (recording.owner == owner && !other.part &&
        (recording.detector != detector || recording.series != series)) {
      (is_named ? measurement.notes : measurement.doubts)
          .push_back(fmt::format("It also has {}, as the dataset {}.",
                                 recording.detector != detector ? "another detector's interferogram"
                                 : series == 0                  ? "a series"
                                                                : "a single interferogram",
                                 other.name));
    }
    auto& background = measurement.processing->background;
    if (owner == of_sample && recording.owner == of_background && recording.detector == detector &&
        (!background || recording.series == series || other.part))
      background = {{}, other.name};
  }
}

std::unique_ptr<CubeReader> open(const Directory& directory, const Dataset& own,
                                 const std::vector<Dataset>& all, bool is_named,
                                 const CubeKeys& keys) {
  const InputFile& file = directory.file();
  const Block& block = *directory.find(own.recording);
  const Parameters parameters = directory.parameters(own.recording);
  const double claimed = parameters.number("NPT").value_or(0);
  if (claimed < 1 || 4 * claimed > static_cast<double>(block.bytes)) {
    file.reject_as_damaged(
        fmt::format("{} points (NPT) cannot lie in {} bytes", claimed, block.bytes));
  }
  const auto points = static_cast<Index>(claimed);
  std::optional<Series> series;
  if (own.recording.series != 0) series.emplace(file, block, parameters, points);
  const Directions directions =
      directions_of(parameters, series ? series->directions() : std::nullopt);
  const Index sweeps = directions == Directions::both ? 2 : 1;
  if (points % sweeps != 0)
    file.reject_as_damaged(fmt::format("{} points (NPT) cannot be {} sweeps", points, sweeps));
  const double number_type = parameters.number("DPF").value_or(1);
  if (number_type != 1 && number_type != 2)
    file.reject_as_damaged("its numbers (DPF) are neither floats nor integers");

  RawLayout layout;
  layout.dataset = own.name;
  layout.shape = {own.part ? 1 : sweeps, points / sweeps};
  layout.format = {number_type == 1 ? SampleType::float32 : SampleType::int32};
  layout.data_files = {file.path()};
  layout.axes = {{"sweep", {}, {}}, {"opd", {}, {}}};
  layout.attributes = parameters.attributes();
  layout.measurement = describe_measurement(parameters, layout.shape.front());
  relate(own, directions, all, is_named, layout.measurement);
  if (series) {
    return std::move(*series).open(std::move(layout), encoding_of(parameters, 1, own.is_corrected),
                                   keys);
  }
  layout.stored_axes = {0, 1};
  layout.offset = block.offset + (own.part == Directions::backward ? 4 * layout.shape.back() : 0);
  layout.measurement.sweep_axis = 0;
  layout.measurement.opd_axis = 1;
  return decode_cube(
      open_raw_cube(std::move(layout), keys),
      encoding_of(parameters, parameters.number("CSF").value_or(1), own.is_corrected));
}

}  // namespace
}  // namespace opus

std::vector<std::string> list_opus_datasets(const std::filesystem::path& path) {
  std::vector<opus::Dataset> whole = opus::datasets_in(opus::Directory(path));
  std::erase_if(whole, [](const opus::Dataset& dataset) { return dataset.part.has_value(); });
  return opus::names_of(whole);
}

std::unique_ptr<CubeReader> open_opus(const std::filesystem::path& path,
                                      const std::optional<std::string>& dataset,
                                      const CubeKeys& keys) {
  const opus::Directory directory(path);
  const std::vector<opus::Dataset> all = opus::datasets_in(directory);
  const Index chosen = choose_dataset(directory.file(), opus::names_of(all), dataset, keys.dataset);
  return opus::open(directory, all[chosen], all, dataset.has_value(), keys);
}

}  // namespace centerburst::formats
