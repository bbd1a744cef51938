#include "datasets/sweep_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/error.hpp"
#include "datasets/formats/text.hpp"
#include "datasets/recorded_opd.hpp"

namespace centerburst {
namespace {

/// Relative. It lets a laser drift, and moves a band at 4000 cm^-1 by 0.04.
constexpr double largest_step_difference = 1e-5;
/// The mean of blackbody temperatures within this biases a scene's by under 0.002 K.
constexpr double largest_spread_kelvin = 1;

/// A file that scales its samples is read as float64, and one whose scale is 1 may not be.
SampleFormat with_widest_floats(SampleFormat format) {
  if (format.type == SampleType::float32) format.type = SampleType::float64;
  return format;
}

bool are_processed_alike(const Processing& a, const Processing& b) {
  const auto choices = [](const Processing& own) {
    return std::tie(own.window.recorded, own.half_width, own.phase.method.recorded,
                    own.phase.half_width, own.transform_length);
  };
  return choices(a) == choices(b);
}

std::optional<double> single_number(const Attribute& attribute) {
  if (const auto* whole = std::get_if<Index>(&attribute.value)) return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(&attribute.value);
  return real != nullptr ? std::optional(*real) : std::nullopt;
}

/// The first two, if the axis is one of a map. Times may differ between the files, and these not.
std::vector<double> first_positions(const Axis& axis) {
  std::vector<double> positions;
  if (axis.name == "opd" || !(centimetres_per_unit(axis) || axis.name == "x" || axis.name == "y"))
    return positions;
  axis.coordinates.for_each_number([&](Index place, double position) {
    if (place < 2) positions.push_back(position);
  });
  return positions;
}

}  // namespace

SweepComparison::SweepComparison(const SweepFiles& files)
    : all_(files),
      first_(files.first->info()),
      measurement_(files.first->measurement()),
      format_(first_.format) {
  const CubeReader& first = *files.first;
  for (Attribute& attribute : first.attributes()) attributes_.push_back({std::move(attribute)});
  for (Index axis = 0; axis < std::ssize(first_.shape); ++axis) {
    if (auto positions = first_positions(first.describe_axis(axis));
        positions.size() == 2 && std::isnormal(positions[1] - positions[0]))
      positions_.emplace(axis, std::move(positions));
  }
  add(first, first_file());
}

std::string SweepComparison::label(const std::string& file) const {
  return formats::printable(all_.label(file));
}

void SweepComparison::compare_positions(const CubeReader& cube, const std::string& file) {
  for (const auto& [axis, first] : positions_) {
    const std::vector<double> own = first_positions(cube.describe_axis(axis));
    if (own.empty() || std::abs(own[0] - first[0]) <= std::abs(first[1] - first[0]) / 2) continue;
    return note_doubt(fmt::format("Its pixels lie elsewhere than those of {}. If the files are "
                                  "separate maps, give their pattern as input.path.",
                                  label(first_file())),
                      file);
  }
}

void SweepComparison::add(const CubeReader& cube, const std::string& file) {
  const CubeInfo& info = cube.info();
  const Measurement measurement = cube.measurement();
  require_same_array(info, file);
  require_same_step(cube, measurement, file);
  if (info.format != format_) format_ = with_widest_floats(format_);
  saturation_ = saturation_.within(info.saturation);
  merge_attributes(cube.attributes());
  for (const std::string& doubt : measurement.doubts) note_doubt(doubt, file);
  compare_positions(cube, file);
  if (all_.shares_zpd && measurement.zpd && measurement_.zpd &&
      measurement.zpd != measurement_.zpd) {
    note_doubt(fmt::format("It records another ZPD than {}, so one zpd.index cannot serve both. "
                           "Leave that key empty.",
                           label(first_file())),
               file);
  }
  if (measurement_.processing && measurement.processing &&
      !are_processed_alike(*measurement_.processing, *measurement.processing)) {
    note_doubt(fmt::format("Its recorded processing differs from that of {}, so it may belong to "
                           "another measurement. Check {}.",
                           label(first_file()), all_.keys.path),
               file);
  }
  ++files_;
}

void SweepComparison::require_same_array(const CubeInfo& info, const std::string& file) const {
  if (info.dataset != first_.dataset) {
    fail(ErrorKind::input,
         "{} has the dataset {}, and {} has {}. All sweeps need the same: set {}, or narrow {}.",
         file, info.dataset, first_file(), first_.dataset, all_.keys.dataset, all_.keys.path);
  }
  if (info.shape != first_.shape ||
      with_widest_floats(info.format) != with_widest_floats(first_.format)) {
    fail(ErrorKind::input,
         "{} is {} {}, and {} is {} {}. All sweeps need the same shape and type: replace the odd "
         "one, or narrow {}.",
         file, to_string(info.shape), to_string(info.format), first_file(), to_string(first_.shape),
         to_string(first_.format), all_.keys.path);
  }
}

void SweepComparison::require_same_step(const CubeReader& cube, const Measurement& measurement,
                                        const std::string& file) {
  const std::optional<double> cm = RecordedOpd(cube, measurement).step_cm;
  if (!cm) return;
  if (!step_) step_ = {*cm, measurement.folding_order, file};
  if (std::abs(*cm / step_->cm - 1) > largest_step_difference) {
    fail(ErrorKind::input,
         "{} records an OPD step of {:.7g} cm, and {} one of {:.7g} cm, so their bands would not "
         "meet. Narrow {}.",
         file, *cm, step_->file, step_->cm, all_.keys.path);
  }
  if (measurement.folding_order != step_->folding_order) {
    fail(ErrorKind::input,
         "{} records the folding order {}, and {} the order {}, so they show different bands. "
         "Narrow {}.",
         file, measurement.folding_order, step_->file, step_->folding_order, all_.keys.path);
  }
}

void SweepComparison::merge_attributes(const std::vector<Attribute>& own) {
  std::vector<SharedAttribute> kept;
  for (SharedAttribute& shared : attributes_) {
    const auto found = std::ranges::find(own, shared.first.name, &Attribute::name);
    if (found == own.end()) continue;
    if (found->value != shared.first.value) {
      const auto first = single_number(shared.first);
      const auto number = single_number(*found);
      if (!first || !number) continue;
      shared.deviations += *number - *first;
      shared.least_deviation = std::min(shared.least_deviation, *number - *first);
      shared.most_deviation = std::max(shared.most_deviation, *number - *first);
    }
    kept.push_back(std::move(shared));
  }
  attributes_ = std::move(kept);
}

void SweepComparison::note_doubt(const std::string& doubt, const std::string& file) {
  ++doubts_.try_emplace(doubt, Witnesses{file}).first->second.count;
}

std::vector<Attribute> SweepComparison::attributes() const {
  std::vector<Attribute> all;
  for (const SharedAttribute& shared : attributes_) {
    all.push_back(shared.first);
    if (const auto number = single_number(shared.first); number && shared.deviations != 0)
      all.back().value = *number + shared.deviations / static_cast<double>(files_);
  }
  return all;
}

std::vector<std::string> SweepComparison::doubts() const {
  std::vector<std::string> all;
  all.reserve(doubts_.size());
  for (const auto& [doubt, witnesses] : doubts_) {
    all.push_back(fmt::format(
        "{}{}: {}", label(witnesses.first_file),
        witnesses.count > 1 ? fmt::format(" and {} more", witnesses.count - 1) : "", doubt));
  }
  for (const SharedAttribute& shared : attributes_) {
    const double spread = shared.most_deviation - shared.least_deviation;
    if (shared.first.name != all_.temperature_attribute || spread <= largest_spread_kelvin)
      continue;
    all.push_back(
        fmt::format("Its temperature differs by {:.3g} K between the files, and their mean serves "
                    "all, which biases the radiance. Restore each file alone, with input.path.",
                    spread));
  }
  return all;
}

}  // namespace centerburst
