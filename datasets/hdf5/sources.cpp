#include "datasets/hdf5/sources.hpp"

#include <array>
#include <climits>
#include <cstdlib>
#include <map>
#include <set>

#include "datasets/formats/text.hpp"
#include "datasets/hdf5/chunk_filters.hpp"
#include "datasets/hdf5/conventions.hpp"
#include "datasets/hdf5/gaps.hpp"

namespace centerburst::hdf5 {
namespace {

namespace fs = std::filesystem;

/// A virtual dataset can be among its own sources.
constexpr int most_nested_sources = 8;

/// In the name of a source, %b stands for the number of a block and %% for a percent sign.
std::string expand_pattern(std::string_view pattern, Index block) {
  std::string name;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const bool is_escape = pattern[i] == '%' && i + 1 < pattern.size();
    name += is_escape && pattern[++i] == 'b' ? std::to_string(block) : std::string(1, pattern[i]);
  }
  return name;
}

/// The value of one of the library's variables for prefixes, which may start with the folder of the
/// file that holds the dataset.
std::string prefix_from(const char* variable, const fs::path& holder) {
  constexpr std::string_view origin = "${ORIGIN}";
  const char* value = std::getenv(variable);
  const std::string prefix = value != nullptr ? value : "";
  return prefix.starts_with(origin)
             ? fmt::format("{}/{}", fs::absolute(holder).parent_path().string(),
                           prefix.substr(origin.size()))
             : prefix;
}

/// Looks where the library does, which takes the first file that opens.
Id open_source(const fs::path& holder, const fs::path& name, const std::string& dataset) {
  const fs::path relative = name.is_absolute() ? name.filename() : name;
  std::vector<fs::path> places;
  if (name == "." || name.is_absolute()) places.push_back(name == "." ? holder : name);
  // It takes the variable as a list, and then with its ${ORIGIN} filled in as a single folder.
  if (const char* list = std::getenv("HDF5_VDS_PREFIX")) {
    for (const fs::path prefix : formats::split(list, ":")) places.push_back(prefix / relative);
    places.push_back(prefix_from("HDF5_VDS_PREFIX", holder) / relative);
  }
  std::error_code unreachable;
  places.insert(places.end(), {holder.parent_path() / relative, relative,
                               fs::canonical(holder, unreachable).parent_path() / relative});
  for (const fs::path& place : places) {
    const Id file(H5Fopen(place.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    if (file.is_valid()) return Id(H5Dopen2(file, dataset.c_str(), H5P_DEFAULT));
  }
  return Id();
}

std::vector<ExternalPart> external_parts(hid_t properties, const fs::path& holder,
                                         const std::string& title) {
  std::vector<ExternalPart> parts;
  for (int i = 0; i < H5Pget_external_count(properties); ++i) {
    std::array<char, PATH_MAX + 1> name{};
    off_t offset = 0;
    hsize_t bytes = 0;
    H5Pget_external(properties, i, PATH_MAX, name.data(), &offset, &bytes);
    const fs::path file = fs::path(prefix_from("HDF5_EXTFILE_PREFIX", holder)) / name.data();
    if (std::error_code unreachable; !fs::is_regular_file(file, unreachable)) {
      fail(ErrorKind::input,
           "{} takes values from {}, which is not there. Set HDF5_EXTFILE_PREFIX to its folder, or "
           "to ${{ORIGIN}} if it lies beside that file.",
           title, file.string());
    }
    parts.push_back(
        {file, offset,
         static_cast<Index>(std::min<hsize_t>(bytes, std::numeric_limits<Index>::max()))});
  }
  return parts;
}

class SourceFinder {
 public:
  /// Returns its gaps.
  const formats::Gaps& add(hid_t dataset, int depth) {
    const fs::path holder = file_of(dataset);
    const std::string title = fmt::format("{} in {}", path_of(dataset), holder.string());
    if (depth > most_nested_sources)
      fail(ErrorKind::input, "{} takes its values from itself. Write it again.", title);
    if (checked_.contains(title)) return checked_.at(title);
    add_file(holder);
    for (const std::string& name : encoding_attributes(dataset))
      sources.lost_attributes.insert(name);

    const Id properties(H5Dget_create_plist(dataset));
    require_filters(properties, title);
    if (depth > 0 && H5Pget_nfilters(properties) > 0)
      sources.filtered_chunk = chunk_shape(properties);
    if (const auto parts = external_parts(properties, holder, title); !parts.empty()) {
      for (const ExternalPart& part : parts) add_file(part.file);
      return checked_[title] = find_external_gaps(dataset, parts);
    }
    if (H5Pget_layout(properties) != H5D_VIRTUAL)
      return checked_[title] = find_unwritten(dataset, title);
    VirtualGaps gaps(dataset);
    std::size_t mappings = 0;
    H5Pget_virtual_count(properties, &mappings);
    for (std::size_t i = 0; i < mappings; ++i) add_mapping(holder, properties, i, depth, gaps);
    return checked_[title] = gaps.finish();
  }

  Sources sources;

 private:
  void add_file(const fs::path& path) {
    if (listed_.insert(path).second) sources.files.push_back(path);
  }

  /// The library would fill the place of a missing source with zeros, and say nothing.
  void add_mapping(const fs::path& holder, hid_t properties, std::size_t mapping, int depth,
                   VirtualGaps& gaps) {
    const std::string file = get_name([&](char* text, std::size_t size) {
      return H5Pget_virtual_filename(properties, mapping, text, size);
    });
    const std::string dataset = get_name([&](char* text, std::size_t size) {
      return H5Pget_virtual_dsetname(properties, mapping, text, size);
    });
    const auto open_block = [&](Index block) {
      return open_source(holder, expand_pattern(file, block), expand_pattern(dataset, block));
    };
    const bool is_series = expand_pattern(file + dataset, 0) != expand_pattern(file + dataset, 1);
    Index block = 0;
    for (; block == 0 || is_series; ++block) {
      const Id source = open_block(block);
      if (!source.is_valid()) break;
      gaps.cover(properties, mapping, is_series ? std::optional(block) : std::nullopt, source,
                 add(source, depth + 1));
    }
    // A series has as many sources as there are, but ends at a gap.
    if (block > 0 && !(is_series && open_block(block + 1).is_valid())) return;
    fail(ErrorKind::input,
         "{} takes values from {} in {}, which cannot be opened. Put that file beside it, or set "
         "HDF5_VDS_PREFIX to its folder. If its writer has crashed, run h5clear -s on it.",
         holder.string(), expand_pattern(dataset, block), expand_pattern(file, block));
  }

  std::map<std::string, formats::Gaps> checked_;
  std::set<fs::path> listed_;
};

}  // namespace

Sources sources_of(hid_t dataset) {
  SourceFinder finder;
  finder.sources.gaps = finder.add(dataset, 0);
  for (const std::string& name : encoding_attributes(dataset))
    finder.sources.lost_attributes.erase(name);
  return finder.sources;
}

}  // namespace centerburst::hdf5
