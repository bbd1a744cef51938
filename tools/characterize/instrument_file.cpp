#include "tools/characterize/instrument_file.hpp"

#include <fmt/format.h>

#include <span>

#include "core/error.hpp"
#include "datasets/array_file.hpp"
#include "datasets/file_sink.hpp"

namespace centerburst::characterize {
namespace {

namespace fs = std::filesystem;

constexpr const char* writer_name = "centerburst characterize";

/// Returns the positions of the new scales. One pixel alone gets an axis too.
Shape add_axes(FileLayout& layout, const Shape& image, std::string_view map) {
  Shape axes;
  for (const Index length : image.empty() ? Shape{1} : image) {
    layout.scales.push_back({fmt::format("/{}_axis_{}", map, axes.size()), length});
    axes.push_back(std::ssize(layout.scales) - 1);
  }
  return axes;
}

fs::path checked_target(const fs::path& path, const std::vector<fs::path>& files_in_use,
                        bool force) {
  std::error_code absent;
  if (!path.has_filename() || (fs::exists(path, absent) && !fs::is_regular_file(path, absent)))
    fail(ErrorKind::output, "--output must name a file, and '{}' is none.", path.string());
  refuse_to_replace(path, files_in_use);
  if (force || !fs::exists(path, absent) || read_root_attribute(path, "program") == writer_name)
    return path;
  fail(ErrorKind::output,
       "{} exists and is not an earlier output of restore characterize. Choose another --output, "
       "or add --force to replace it.",
       path.string());
}

}  // namespace

InstrumentFile::InstrumentFile(const fs::path& path, const std::vector<fs::path>& files_in_use,
                               bool force)
    : partial_(checked_target(path, files_in_use, force)) {}

void InstrumentFile::publish(const Characterization& characterization, const Config& config) {
  FileLayout layout;
  std::vector<std::span<const std::byte>> contents;
  if (const std::optional<BadPixels>& bad = characterization.bad_pixels.value) {
    layout.arrays.push_back(
        {"/bad_pixels",
         SampleType::uint8,
         add_axes(layout, bad->image, "bad_pixels"),
         false,
         {{"meanings", std::vector<std::string>(fault_names.begin(), fault_names.end())}}});
    contents.push_back(std::as_bytes(std::span(bad->mask)));
  }
  if (const std::optional<ScaleMap>& map = characterization.scale.map.value) {
    const Shape axes = add_axes(layout, map->image, "scale");
    const auto add = [&](const char* path, const PixelMap& values) {
      layout.arrays.push_back({path, SampleType::float64, axes});
      contents.push_back(std::as_bytes(std::span(values)));
    };
    add("/scale", map->scales);
    add("/scale_uncertainty", map->uncertainties);
    add("/measured_scale", map->measured);
  }
  if (characterization.opd && characterization.opd->value) {
    const OpdMap& map = *characterization.opd->value;
    const Shape axes = add_axes(layout, map.image, "opd");
    const auto add = [&](const char* path, const PixelMap& values) {
      layout.arrays.push_back({path, SampleType::float64, axes, false, {{"units", "cm"}}});
      contents.push_back(std::as_bytes(std::span(values)));
    };
    add("/opd_positions", map.opd_cm);
    add("/opd_uncertainty", map.uncertainties_cm);
  }
  const std::vector<Index> offsets = lay_out_hdf5(partial_, layout);
  for (std::size_t i = 0; i < contents.size(); ++i)
    partial_.file().write(offsets[i], contents[i].data(), std::ssize(contents[i]));
  publish_hdf5(partial_, {{"program", writer_name},
                          {"config", config.resolved()},
                          {"findings", characterization.to_json().text()}});
}

}  // namespace centerburst::characterize
