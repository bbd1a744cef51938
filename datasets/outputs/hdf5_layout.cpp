#include "datasets/outputs/hdf5_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "centerburst/version.hpp"

namespace centerburst {
namespace {

constexpr Index format_version = 1;
constexpr const char* input_sweeps_path = "/input_sweep";
constexpr Index most_chunk_bins = 64 * kibibyte;

/// Every axis gets a scale with a name of its own: xarray refuses a mix of axes with and without.
std::vector<Scale> make_scales(const OutputContents& contents) {
  std::set<std::string> taken{"/spectra",
                              "/flags",
                              "/zpd",
                              "/entry",
                              "/noise",
                              "/phase",
                              "/phase_wavenumber",
                              complex_type_path,
                              "/.",
                              "/..",
                              contents.values.path};
  if (contents.path) taken.insert({"/offsets", "/frame", "/direction"});
  if (contents.has_uncertainty) taken.insert("/uncertainty");
  if (contents.has_slips) taken.insert("/slips");
  if (contents.has_slips && !contents.input_sweep_axis) taken.insert(input_sweeps_path);
  std::vector<Scale> scales;
  for (Index number = 0; number < std::ssize(contents.pixel_axes); ++number) {
    const Axis& axis = contents.pixel_axes[number];
    std::string name = !axis.name.empty()                 ? axis.name
                       : number == contents.averaged_axis ? "sweep"
                                                          : fmt::format("axis_{}", number);
    std::ranges::replace(name, '/', '_');
    while (!taken.insert("/" + name).second) name += fmt::format("_{}", number);
    scales.push_back({"/" + name, contents.pixel_shape[number], axis.attributes, axis.coordinates});
  }
  scales.push_back(contents.values);
  return scales;
}

/// The number of the scale of the input's sweeps, which is added if there is none.
Index scale_of_input_sweeps(const OutputContents& contents, FileLayout& layout) {
  if (contents.input_sweep_axis) return *contents.input_sweep_axis;
  const Index number =
      std::ranges::find(layout.scales, input_sweeps_path, &Scale::path) - layout.scales.begin();
  if (number == std::ssize(layout.scales))
    layout.scales.push_back({input_sweeps_path, contents.input_sweeps});
  return number;
}

void add_offsets(const OutputContents& contents, const OutputContents::Path& path,
                 FileLayout& layout) {
  Shape axes{std::ssize(layout.scales), std::ssize(layout.scales) + 1};

  layout.scales.push_back({"/frame", path.frames});
  layout.scales.push_back({"/direction", std::ssize(path.directions), {}, path.directions});
  if (path.has_sweeps) axes = with_axis(axes, 0, scale_of_input_sweeps(contents, layout));
  layout.arrays.push_back(
      {"/offsets",
       SampleType::float64,
       axes,
       false,
       {{"long_name", "the scene's motion over the detector"},
        {"units", path.directions.size() > 2 ? "pixels, pixels, rad" : "pixels"}}});
}

void add_slips(const OutputContents& contents, FileLayout& layout) {
  const Index axis = scale_of_input_sweeps(contents, layout);
  layout.arrays.push_back(
      {"/slips",
       SampleType::float32,
       {axis},
       false,
       {{"long_name", "how late each sweep's burst came"}, {"units", "samples"}}});
}

/// Adds the input's, under another name where its own would describe this file or is reserved.
void carry_over(const std::vector<Attribute>& given, std::vector<Attribute>& root) {
  std::set<std::string> taken{"units", "long_name",      "standard_name", "NX_class",    "signal",
                              "axes",  "interpretation", "Conventions",   "coordinates", "CLASS",
                              "NAME"};
  for (const Attribute& own : root) taken.insert(own.name);
  for (Attribute attribute : given) {
    while (attribute.name.starts_with('_') || !taken.insert(attribute.name).second)
      attribute.name.insert(0, "input_");
    root.push_back(std::move(attribute));
  }
}

}  // namespace

Part hdf5_part(std::string_view name) {
  return all_parts.at(std::ranges::find(part_paths, fmt::format("/{}", name)) - part_paths.begin());
}

FileLayout hdf5_layout(const OutputContents& contents) {
  FileLayout layout{.scales = make_scales(contents),
                    .arrays = {},
                    .groups = {},
                    .first_attributes = {{"program", program_name}}};
  const Index rank = std::ssize(contents.pixel_axes);
  Shape with_sweeps(rank);
  std::iota(with_sweeps.begin(), with_sweeps.end(), 0);
  const Shape pixels =
      contents.averaged_axis ? without_axis(with_sweeps, *contents.averaged_axis) : with_sweeps;
  const Shape axes = with_axis(pixels, std::ssize(pixels), rank);

  const Attribute interpretation{"interpretation", "spectrum"};
  const auto describe = [&](const std::string& quantity, const std::string& units) {
    return std::vector<Attribute>{
        {"long_name", quantity}, {"units", units.empty() ? "1" : units}, interpretation};
  };
  layout.arrays.push_back({"/spectra", SampleType::float32, axes, contents.is_complex,
                           describe(contents.quantity, contents.units)});
  layout.arrays.push_back({"/flags", SampleType::uint32, pixels});
  if (contents.has_zpd) layout.arrays.push_back({"/zpd", SampleType::int32, with_sweeps});
  if (contents.has_noise)
    layout.arrays.push_back(
        {"/noise", SampleType::float32, axes, false,
         describe("standard error of the " + contents.quantity, contents.units)});
  if (contents.has_uncertainty)
    layout.arrays.push_back(
        {"/uncertainty", SampleType::float32, axes, false,
         describe("standard uncertainty of the " + contents.quantity, contents.units)});
  if (const auto& values = contents.phase_values) {
    if (values->path != contents.values.path) layout.scales.push_back(*values);
    layout.arrays.push_back({"/phase", SampleType::float32,
                             with_axis(with_sweeps, rank, std::ssize(layout.scales) - 1), false,
                             describe("phase", "rad")});
  }

  if (contents.path) add_offsets(contents, *contents.path, layout);
  if (contents.has_slips) add_slips(contents, layout);

  for (const Part part : all_parts) {
    const auto array = std::ranges::find(layout.arrays, part_paths[part], &ArrayLayout::path);
    if (const auto& chunk = contents.chunks[part]; chunk && array != layout.arrays.end()) {
      array->chunk = contents.box(part, Box::whole(*chunk)).extent;
      array->chunk.back() = std::min(array->chunk.back(), most_chunk_bins);
    }
  }

  std::vector<std::string> axis_names;
  for (const Index axis : axes) axis_names.push_back(layout.scales[axis].path.substr(1));
  std::vector<std::string> links;
  for (const Scale& scale : layout.scales) links.push_back(scale.path);
  for (const ArrayLayout& array : layout.arrays) links.push_back(array.path);
  layout.groups = {
      {"/entry", {{"NX_class", "NXentry"}, {"default", "data"}}},
      {"/entry/data",
       {{"NX_class", "NXdata"}, {"signal", "spectra"}, {"axes", axis_names}, interpretation},
       links}};
  return layout;
}

std::vector<Attribute> hdf5_root_attributes(const OutputContents& contents,
                                            const Provenance& provenance) {
  std::vector<Attribute> root{{"program", program_name},
                              {"version", version},
                              {"format_version", format_version},
                              {"config", provenance.config},
                              {"backend", provenance.backend},
                              {"ranks", provenance.ranks},
                              {"fingerprint", provenance.fingerprint},
                              {"timings", provenance.timings},
                              {"validation", provenance.validation},
                              {"checks", provenance.checks},
                              {"default", "entry"}};
  if (!provenance.earlier_versions.empty())
    root.push_back({"earlier_versions", provenance.earlier_versions});
  carry_over(contents.attributes, root);
  return root;
}

}  // namespace centerburst
