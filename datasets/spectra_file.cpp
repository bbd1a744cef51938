#include "datasets/spectra_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "centerburst/version.hpp"

namespace centerburst {
namespace {

constexpr Index format_version = 1;
constexpr const char* program_name = "centerburst";

/// Every axis gets a scale with a name of its own: xarray refuses a mix of axes with and without.
std::vector<Scale> make_scales(const SpectraFile::Contents& contents) {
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

void add_offsets(const SpectraFile::Path& path, FileLayout& layout) {
  Shape axes{std::ssize(layout.scales), std::ssize(layout.scales) + 1};
  if (path.sweep_axis) axes = with_axis(axes, 0, *path.sweep_axis);
  layout.scales.push_back({"/frame", path.frames});
  layout.scales.push_back({"/direction", 2, {}, path.directions});
  layout.arrays.push_back(
      {"/offsets",
       SampleType::float64,
       axes,
       false,
       {{"long_name", "the scene's motion over the detector"}, {"units", "pixels"}}});
}

FileLayout make_layout(const SpectraFile::Contents& contents) {
  FileLayout layout{.scales = make_scales(contents), .arrays = {}, .groups = {}};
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
  if (const auto& values = contents.phase_values) {
    if (values->path != contents.values.path) layout.scales.push_back(*values);
    layout.arrays.push_back({"/phase", SampleType::float32,
                             with_axis(with_sweeps, rank, std::ssize(layout.scales) - 1), false,
                             describe("phase", "rad")});
  }

  if (contents.path) add_offsets(*contents.path, layout);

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

}  // namespace

SpectraFile::SpectraFile(const std::filesystem::path& target, const Contents& contents)
    : SpectraFile(target, make_layout(contents), contents.averaged_axis) {}

SpectraFile::SpectraFile(const std::filesystem::path& target, const FileLayout& layout,
                         std::optional<Index> averaged_axis)
    : averaged_axis_(averaged_axis), file_(target, layout) {
  for (const ArrayLayout& array : layout.arrays) array_paths_.push_back(array.path);
}

bool SpectraFile::is_output(const std::filesystem::path& path) {
  return read_root_attribute(path, "program") == program_name;
}

void SpectraFile::write_spectra(const Box& pixels, const float* spectra,
                                const std::uint32_t* flags) const {
  write("/spectra", pixels, true, spectra);
  write("/flags", pixels, true, flags);
}

void SpectraFile::write_zpd(const Box& pixels, const std::int32_t* zpd) const {
  write("/zpd", pixels, false, zpd);
}
void SpectraFile::write_noise(const Box& pixels, const float* noise) const {
  write("/noise", pixels, true, noise);
}
void SpectraFile::write_phase(const Box& pixels, const float* phase) const {
  write("/phase", pixels, false, phase);
}

void SpectraFile::write_offsets(const double* offsets) const {
  const RawArray& array = array_at("/offsets");
  array.write(Box::whole(array.shape()), offsets);
}

const RawArray& SpectraFile::array_at(std::string_view path) const {
  return file_.array(std::ranges::find(array_paths_, path) - array_paths_.begin());
}

void SpectraFile::write(std::string_view path, Box pixels, bool is_averaged,
                        const void* values) const {
  const RawArray& array = array_at(path);
  if (is_averaged && averaged_axis_)
    pixels = {without_axis(pixels.start, *averaged_axis_),
              without_axis(pixels.extent, *averaged_axis_)};
  const bool has_rows = array.shape().size() > pixels.start.size();
  array.write(
      has_rows ? pixels.with_whole_axis(std::ssize(pixels.start), array.shape().back()) : pixels,
      values);
}

void SpectraFile::publish(const Provenance& provenance) {
  file_.publish({{"program", program_name},
                 {"version", version},
                 {"format_version", format_version},
                 {"config", provenance.config},
                 {"backend", provenance.backend},
                 {"ranks", Index{1}},
                 {"timings", provenance.timings},
                 {"validation", provenance.validation},
                 {"default", "entry"}});
}

}  // namespace centerburst
