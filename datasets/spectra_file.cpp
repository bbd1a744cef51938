#include "datasets/spectra_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "centerburst/version.hpp"

namespace centerburst {
namespace {

constexpr Index format_version = 1;
constexpr const char* program_name = "centerburst";

enum ArrayNumber : Index { spectra_array, flags_array, zpd_array };

/// Every axis gets a scale with a name of its own: xarray refuses a mix of axes with and without.
std::vector<Scale> make_scales(const SpectraFile::Contents& contents) {
  std::set<std::string> taken{"/spectra",        "/flags", "/zpd", "/entry",
                              complex_type_path, "/.",     "/..",  contents.values.path};
  std::vector<Scale> scales;
  for (Index number = 0; number < std::ssize(contents.pixel_axes); ++number) {
    const Axis& axis = contents.pixel_axes[number];
    std::string name = axis.name.empty() ? fmt::format("axis_{}", number) : axis.name;
    std::ranges::replace(name, '/', '_');
    while (!taken.insert("/" + name).second) name += fmt::format("_{}", number);
    scales.push_back({"/" + name, contents.pixel_shape[number], axis.attributes, axis.coordinates});
  }
  scales.push_back(contents.values);
  return scales;
}

FileLayout make_layout(const SpectraFile::Contents& contents) {
  FileLayout layout{.scales = make_scales(contents), .arrays = {}, .groups = {}};
  std::vector<Index> axes;
  std::vector<std::string> axis_names;
  std::vector<std::string> links;
  for (const Scale& scale : layout.scales) {
    axes.push_back(std::ssize(axes));
    axis_names.push_back(scale.path.substr(1));
    links.push_back(scale.path);
  }

  const Attribute interpretation{"interpretation", "spectrum"};
  layout.arrays.push_back({"/spectra",
                           SampleType::float32,
                           axes,
                           contents.is_complex,
                           {{"units", contents.units}, interpretation}});
  axes.pop_back();
  layout.arrays.push_back({"/flags", SampleType::uint32, axes});
  if (contents.has_zpd) layout.arrays.push_back({"/zpd", SampleType::int32, axes});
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
    : values_(contents.values.length),
      has_zpd_(contents.has_zpd),
      file_(target, make_layout(contents)) {}

bool SpectraFile::is_output(const std::filesystem::path& path) {
  return read_root_attribute(path, "program") == program_name;
}

void SpectraFile::write(const Box& pixels, const float* spectra, const std::int32_t* zpd,
                        const std::uint32_t* flags) const {
  file_.array(spectra_array)
      .write(pixels.with_whole_axis(std::ssize(pixels.start), values_), spectra);
  file_.array(flags_array).write(pixels, flags);
  if (has_zpd_) file_.array(zpd_array).write(pixels, zpd);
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
