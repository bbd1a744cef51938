#include "tools/characterize/instrument_file.hpp"

#include <fmt/format.h>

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

}  // namespace

void check_instrument_file(const fs::path& path, const std::vector<fs::path>& files_in_use,
                           bool force) {
  std::error_code absent;
  if (!path.has_filename() || (fs::exists(path, absent) && !fs::is_regular_file(path, absent)))
    fail(ErrorKind::output, "--output must name a file, and '{}' is none.", path.string());
  refuse_to_replace(path, files_in_use);
  if (force || !fs::exists(path, absent) || read_root_attribute(path, "program") == writer_name)
    return;
  fail(ErrorKind::output,
       "{} exists and is not an earlier output of restore characterize. Choose another --output, "
       "or add --force to replace it.",
       path.string());
}

void write_instrument_file(const Characterization& characterization, const Config& config) {
  FileLayout layout;
  std::vector<const void*> contents;
  if (const std::optional<BadPixels>& bad = characterization.bad_pixels.value) {
    layout.arrays.push_back(
        {"/bad_pixels",
         SampleType::uint8,
         add_axes(layout, bad->image, "bad_pixels"),
         false,
         {{"meanings", std::vector<std::string>(fault_names.begin(), fault_names.end())}}});
    contents.push_back(bad->mask.data());
  }
  if (const std::optional<ScaleMap>& map = characterization.scale.map.value) {
    const Shape axes = add_axes(layout, map->image, "scale");
    const auto add = [&](const char* path, const PixelMap& values) {
      layout.arrays.push_back({path, SampleType::float64, axes});
      contents.push_back(values.data());
    };
    add("/scale", map->scales);
    add("/scale_uncertainty", map->uncertainties);
    add("/measured_scale", map->measured);
  }
  ArrayFile file(characterization.maps, layout);
  for (Index i = 0; i < std::ssize(contents); ++i)
    file.array(i).write(Box::whole(file.array(i).shape()), contents[i]);
  file.publish({{"program", writer_name},
                {"config", config.resolved()},
                {"findings", characterization.to_json().text()}});
}

}  // namespace centerburst::characterize
