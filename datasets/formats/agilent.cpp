// Agilent's focal-plane files. A tile (.seq, or .drd in a mosaic) is a header and then float32
// frames. A compound document beside it (.bsp, or .dmt for a mosaic) has the settings.

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/limits.hpp"
#include "datasets/formats/compound_document.hpp"
#include "datasets/formats/formats.hpp"
#include "datasets/formats/metadata.hpp"
#include "datasets/formats/raw_cube.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst::formats {
namespace {

namespace fs = std::filesystem;

constexpr Index tile_header_bytes = 1020;
constexpr Index most_tiles_across = 10'000;

std::string words(std::initializer_list<std::int32_t> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(std::int32_t)};
}

/// What a property begins with: its name's length, its name and a zero.
std::string property_marker(const std::string& name) {
  return words({static_cast<std::int32_t>(name.size())}) + name + words({0});
}

/// The evenly spaced axis of an interferogram or a spectrum: point i is at (first + i) step.
struct Abscissa {
  double step;
  Index first;
  Index count;
};

/// The stream that describes the measurement. Its layout is not published, so its parts are found
/// by their names.
class AgilentSettings {
 public:
  explicit AgilentSettings(const fs::path& path) : file(path) {
    auto stream = find_stream(file, property_marker("Interferogram"));
    if (!stream) {
      file.reject(
          "describes no interferograms. Have Agilent's software keep them with the measurement.");
    }
    stream_ = std::move(*stream);
    // A setting is its name, these words, and its value as text, each text after its length twice.
    const std::string separator = words({4, 1, 4, 2, 4, 4, 4});
    for (std::size_t at = 0; (at = stream_.find(separator, at)) != std::string::npos;) {
      const std::size_t name = stream_.rfind('\0', at - std::min<std::size_t>(at, 1)) + 1;
      const std::string key = stream_.substr(name, at - std::min(name, at));
      at += separator.size();
      const auto length = number_at<std::uint32_t>(stream_, static_cast<Index>(at));
      const std::string value = stream_.substr(std::min(at + 16, stream_.size()), length);
      settings_.try_emplace(key, to_utf8(trimmed(value)));
      at += value.size();
    }
  }

  [[nodiscard]] std::string text(const std::string& name) const {
    const auto found = settings_.find(name);
    return found != settings_.end() ? found->second : "";
  }

  [[nodiscard]] Abscissa interferogram() const { return abscissa(value_of("Interferogram")); }
  /// The stream begins with one of the vendor's spectra.
  [[nodiscard]] Abscissa spectrum() const { return abscissa(value_after(0)); }

  /// Of a pixel of the cube, which may aggregate several of the detector's. 0 if unknown.
  [[nodiscard]] double pixel_size_um() const {
    return number_at<double>(value_of("FPA Pixel Size"), 0) *
           parse_number<double>(text("PixelAggregationSize")).value_or(0);
  }

  [[nodiscard]] std::vector<Attribute> attributes() const {
    Metadata metadata;
    for (const auto& [name, value] : settings_) metadata.add({name, value});
    return metadata.all();
  }

  InputFile file;

 private:
  static Abscissa abscissa(std::string_view value) {
    return {number_at<double>(value, 0), number_at<std::int32_t>(value, 12),
            number_at<std::int32_t>(value, 20)};
  }

  /// A value follows a version and three words.
  [[nodiscard]] std::string_view value_after(std::size_t start) const {
    const std::size_t version = stream_.find("1.00", start);
    if (version == std::string::npos) return {};
    return std::string_view(stream_).substr(std::min(version + 16, stream_.size()));
  }

  [[nodiscard]] std::string_view value_of(const std::string& property) const {
    return value_after(stream_.find(property_marker(property)));
  }

  std::string stream_;
  /// The first of each name, which is that of the acquisition.
  std::map<std::string, std::string> settings_;
};

fs::path require_sibling(const Siblings& siblings, const fs::path& named, const std::string& name,
                         const char* role) {
  if (const auto found = siblings.find(name)) return *found;
  fail(ErrorKind::input, "{} needs {}, which holds {}. Put that file beside it.", named.string(),
       name, role);
}

/// Rows, columns and samples. The header has the sides, or else the detector is square.
Shape tile_shape(const fs::path& path, const AgilentSettings& settings) {
  const Index samples = settings.interferogram().count;
  if (samples < 1 || samples > limits::samples)
    settings.file.reject_as_damaged(fmt::format("it gives an interferogram {} samples", samples));
  const InputFile tile(path);
  const std::string header = tile.read(0, tile_header_bytes);
  const Shape stated{number_at<std::uint16_t>(header, 26), number_at<std::uint16_t>(header, 24),
                     samples};
  const Index bytes = tile.size() - tile_header_bytes;
  const Index side = std::lround(std::sqrt(bytes / size_of<float> / samples));
  for (const Shape& shape : {stated, Shape{side, side, samples}}) {
    if (volume(shape) * size_of<float> == bytes && volume(shape) >= volume(stated)) return shape;
  }
  tile.reject(
      "is truncated, or does not belong to {}: it has {} bytes of samples, and {} of float32 take "
      "{}. Copy both again.",
      settings.file.path().filename().string(), bytes, to_string(stated),
      volume(stated) * size_of<float>);
}

/// In rows and columns: as many as the settings say or the names NAME_XXXX_YYYY.drd reach, so that
/// no missing tile goes unnoticed.
Shape count_tiles(const Siblings& siblings, const AgilentSettings& settings) {
  Shape counts;
  for (const char* name : {"MosaicExtentY", "MosaicExtentX"}) {
    counts.push_back(std::clamp<Index>(parse_number<Index>(settings.text(name)).value_or(1), 1,
                                       most_tiles_across));
  }
  const std::string prefix = lower_case(settings.file.path().stem().string()) + "_";
  for (const auto& [name, path] : siblings.all()) {
    if (!name.starts_with(prefix) || name.size() != prefix.size() + 13 || !name.ends_with(".drd"))
      continue;
    const auto x = parse_number<Index>(name.substr(prefix.size(), 4));
    const auto y = parse_number<Index>(name.substr(prefix.size() + 5, 4));
    if (x && y) counts = {std::max(counts[0], *y + 1), std::max(counts[1], *x + 1)};
  }
  return counts;
}

/// Rows count upwards within a tile, and the tiles' numbers downwards.
void stitch_tiles(const Siblings& siblings, const AgilentSettings& settings, RawLayout& layout) {
  const fs::path& mosaic = settings.file.path();
  const Shape counts = count_tiles(siblings, settings);
  for (Index y = counts[0] - 1; y >= 0; --y) {
    for (Index x = 0; x < counts[1]; ++x) {
      const std::string name = fmt::format("{}_{:04}_{:04}.drd", mosaic.stem().string(), x, y);
      const fs::path path = require_sibling(siblings, mosaic, name, "a tile's interferograms");
      const Shape shape = tile_shape(path, settings);
      if (!layout.tile.empty() && shape != layout.tile) {
        fail(ErrorKind::input, "{} is {}, and {} is {}. Copy the mosaic again.", path.string(),
             to_string(shape), layout.data_files[0].filename().string(), to_string(layout.tile));
      }
      layout.tile = shape;
      layout.data_files.push_back(path);
    }
  }
  layout.shape = {counts[0] * layout.tile[0], counts[1] * layout.tile[1], layout.tile[2]};
}

Axis image_axis(const char* name, Index length, double pixel_size_um) {
  if (!std::isnormal(pixel_size_um) || pixel_size_um < 0) return {name, {}, {}};
  std::vector<double> positions(length);
  for (Index i = 0; i < length; ++i) positions[i] = static_cast<double>(i) * pixel_size_um;
  return {name, {{"units", "um"}}, std::move(positions)};
}

Processing::Choice agilent_window(const std::string& recorded) {
  static const std::map<std::string, std::string> windows{
      {"boxcar", "boxcar"},
      {"triangular", "triangle"},
      {"happgenzel", "happ_genzel"},
      {"blackmanharris3term", "blackman_harris_3"},
      {"blackmanharris4term", "blackman_harris_4"},
      {"nortonbeerweak", "norton_beer_weak"},
      {"nortonbeermedium", "norton_beer_medium"},
      {"nortonbeerstrong", "norton_beer_strong"}};
  std::string letters = lower_case(recorded);
  std::erase_if(letters, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  const auto found = windows.find(letters);
  return {recorded, found != windows.end() ? found->second : ""};
}

/// The settings name the background's spectra, by their path on the instrument's computer.
std::optional<Processing::Background> find_background(const Siblings& siblings,
                                                      const AgilentSettings& settings) {
  const std::string spectra = settings.text("Background Filename");
  if (spectra.empty()) return std::nullopt;
  const fs::path name = fs::path(spectra.substr(spectra.rfind('\\') + 1)).stem() += ".seq";
  auto found = siblings.find(name);
  // A mosaic has a folder of its own, beside its background.
  const fs::path& own = settings.file.path();
  if (!found && lower_case(own.extension().string()) == ".dmt")
    found = Siblings(fs::absolute(own).parent_path()).find(name);
  return Processing::Background{found ? fs::absolute(*found) : name, ""};
}

/// The phase's window and width and the ramp were fitted to spectra that the vendor computed.
Processing agilent_processing(const AgilentSettings& settings) {
  Processing processing;
  processing.window = agilent_window(settings.text("Apodization Type"));
  const std::string method = settings.text("Phase Correction");
  processing.phase = {.method = {method, method == "Auto" || method == "Mertz" ? "mertz" : ""},
                      .window = {.ours = "blackman_harris_4"},
                      .half_width = 128,
                      .ramp = "linear"};

  const Abscissa opd = settings.interferogram();
  processing.half_width = std::max({-opd.first, opd.first + opd.count - 1, Index{1}});
  const auto [spacing, first, count] = settings.spectrum();
  const double length = 1 / (spacing * opd.step);
  if (length >= 2 && length <= limits::transform_length &&
      std::abs(length / std::round(length) - 1) < 1e-6) {
    processing.transform_length = std::lround(length);
    processing.kept_band = {std::floor(spacing * static_cast<double>(first)),
                            std::ceil(spacing * static_cast<double>(first + count - 1))};
  }
  return processing;
}

Measurement agilent_measurement(const Siblings& siblings, const AgilentSettings& settings) {
  Measurement measurement;
  measurement.format = "Agilent";
  measurement.opd_axis = 2;
  const Abscissa opd = settings.interferogram();
  if (std::isnormal(opd.step) && opd.step > 0) measurement.opd_step_cm = opd.step;
  if (opd.first <= 0 && -opd.first < opd.count) measurement.zpd = -opd.first;
  Processing processing = agilent_processing(settings);
  processing.background = find_background(siblings, settings);
  measurement.processing = std::move(processing);
  return measurement;
}

}  // namespace

std::unique_ptr<CubeReader> open_agilent(const fs::path& path, const CubeKeys& keys) {
  const Siblings siblings(path);
  const std::string extension = lower_case(path.extension().string());
  const auto part = [&](const char* wanted, const char* role) {
    return extension == wanted
               ? path
               : require_sibling(siblings, path, path.stem().string() + wanted, role);
  };
  const bool is_mosaic = extension == ".dmt";
  const AgilentSettings settings(is_mosaic ? path : part(".bsp", "its settings"));

  RawLayout layout;
  if (is_mosaic) {
    stitch_tiles(siblings, settings, layout);
  } else {
    layout.data_files = {part(".seq", "its interferograms")};
    layout.shape = tile_shape(layout.data_files.front(), settings);
  }
  layout.dataset = "/interferogram";
  layout.format = {SampleType::float32};
  layout.stored_axes = {2, 0, 1};
  layout.offset = tile_header_bytes;
  layout.header_files = {settings.file.path()};
  layout.axes = {image_axis("y", layout.shape[0], settings.pixel_size_um()),
                 image_axis("x", layout.shape[1], settings.pixel_size_um()),
                 {"opd", {}, {}}};
  layout.attributes = settings.attributes();
  layout.measurement = agilent_measurement(siblings, settings);
  return open_raw_cube(std::move(layout), keys);
}

}  // namespace centerburst::formats
