// Thermo's OMNIC .spa: a table of keyed blocks. Beside the spectrum they can hold the
// interferograms of the sample and of its background, as float32 that still have their gains.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "datasets/formats/encoding.hpp"
#include "datasets/formats/formats.hpp"
#include "datasets/formats/input_file.hpp"
#include "datasets/formats/metadata.hpp"
#include "datasets/formats/raw_cube.hpp"
#include "datasets/formats/text.hpp"
#include "datasets/formats/unread_formats.hpp"

namespace centerburst::formats {
namespace omnic {
namespace {

enum class Key : std::uint8_t {
  header = 2,
  result = 3,
  history = 27,
  sample = 102,
  background = 103,
  bench = 106,
};

constexpr Index title_offset = 30;
constexpr Index title_bytes = 256;
constexpr Index count_offset = 294;
constexpr Index table_offset = 304;
constexpr Index entry_bytes = 16;
constexpr Index bench_gain_offset = 44;
/// In the result's header, the x unit of an interferogram.
constexpr int data_points = 2;
/// Fitted to spectra that OMNIC computed.
constexpr Index phase_half_width = 128;

struct Entry {
  Key key;
  Index offset;
  Index bytes;
};

/// How the result was measured and made.
struct Header {
  static constexpr Index bytes = 88;

  explicit Header(std::string_view block)
      : points(number_at<std::uint32_t>(block, 4)),
        x_unit(number_at<std::uint8_t>(block, 8)),
        y_unit(number_at<std::uint8_t>(block, 12)),
        first_wavenumber(number_at<float>(block, 16)),
        last_wavenumber(number_at<float>(block, 20)),
        zpd(number_at<std::uint32_t>(block, 32)),
        transform_length(number_at<std::uint32_t>(block, 44)),
        half_width(number_at<std::uint32_t>(block, 48)),
        background_gain(number_at<float>(block, 56)),
        window(number_at<std::uint32_t>(block, 60)),
        laser_wavenumber(number_at<float>(block, 80)),
        sample_spacing(number_at<float>(block, 84)) {}

  /// Percent reflectance and percent transmittance.
  [[nodiscard]] bool is_quotient() const { return y_unit == 11 || y_unit == 16; }

  Index points;
  int x_unit;
  int y_unit;
  double first_wavenumber;
  double last_wavenumber;
  Index zpd;
  Index transform_length;
  Index half_width;
  double background_gain;
  Index window;
  double laser_wavenumber;
  double sample_spacing;
};

struct Interferogram {
  std::string name;
  Index offset;
  Index samples;
  double gain;
};

bool is_positive(double number) { return std::isfinite(number) && number > 0; }

class SpaFile {
 public:
  explicit SpaFile(const std::filesystem::path& path)
      : file(path), entries(read_table(file)), header(read_header()) {}

  /// The sample's comes first.
  [[nodiscard]] std::vector<Interferogram> interferograms() const {
    const double gain =
        number_at<float>(start_of(Key::bench, bench_gain_offset + 4), bench_gain_offset);
    std::vector<Interferogram> all;
    if (const Entry* sample = find(Key::sample)) {
      all.push_back({"/sample", sample->offset, sample->bytes / 4, gain});
    } else if (const Entry* result = find(Key::result);
               result != nullptr && header.x_unit == data_points) {
      if (header.points > result->bytes / 4)
        file.reject_as_damaged("its interferogram is shorter than its header says");
      all.push_back({"/sample", result->offset, header.points, gain});
    }
    if (const Entry* background = find(Key::background)) {
      // One that was saved alone is what the bench's settings are about.
      const bool is_alone = all.empty() && header.background_gain == 0;
      all.push_back({"/background", background->offset, background->bytes / 4,
                     is_alone ? gain : header.background_gain});
    }
    if (all.empty()) {
      file.reject(
          "holds only a spectrum, without its interferograms. In OMNIC, tick Save interferograms "
          "under Collect > Experiment Setup > Collect, and measure again.");
    }
    return all;
  }

  [[nodiscard]] std::vector<Attribute> attributes() const {
    Metadata metadata;
    metadata.add({"title", to_utf8(file.read(title_offset, title_bytes))});
    metadata.add({"history", to_utf8(start_of(Key::history, Metadata::most_value_bytes))});
    metadata.add({"laser_wavenumber", header.laser_wavenumber});
    metadata.add({"sample_spacing", header.sample_spacing});
    return metadata.all();
  }

  InputFile file;
  std::vector<Entry> entries;
  Header header;

 private:
  static std::vector<Entry> read_table(const InputFile& file) {
    const Index count = number_at<std::uint16_t>(file.read(count_offset, 2), 0);
    const std::string table = file.read(table_offset, count * entry_bytes);
    std::vector<Entry> found;
    for (Index at = 0; at < std::ssize(table); at += entry_bytes) {
      found.push_back({number_at<Key>(table, at), number_at<std::uint32_t>(table, at + 2),
                       number_at<std::uint32_t>(table, at + 6)});
    }
    return found;
  }

  [[nodiscard]] Header read_header() const {
    if (std::ranges::count(entries, Key::header, &Entry::key) > 1) reject_omnic_group(file);
    const std::string block = start_of(Key::header, Header::bytes);
    if (std::ssize(block) < Header::bytes) file.reject_as_damaged("it has no header");
    return Header(block);
  }

  [[nodiscard]] const Entry* find(Key key) const {
    const auto found = std::ranges::find(entries, key, &Entry::key);
    return found != entries.end() ? &*found : nullptr;
  }

  /// Empty if there is no such block.
  [[nodiscard]] std::string start_of(Key key, Index most_bytes) const {
    const Entry* entry = find(key);
    return entry != nullptr ? file.read(entry->offset, std::min(entry->bytes, most_bytes)) : "";
  }
};

Processing describe_processing(const Header& header, Index samples) {
  Processing processing;
  processing.window = {fmt::format("window code {}", header.window),
                       header.window == 0   ? "happ_genzel"
                       : header.window == 5 ? "norton_beer_strong"
                                            : ""};
  if (header.half_width >= 1 && header.half_width <= limits::samples)
    processing.half_width = header.half_width;
  // A double-sided scan has one sample less after its ZPD than before it.
  const bool is_double_sided =
      std::min(header.zpd, samples - header.zpd) >= processing.half_width.value_or(samples / 2);
  processing.phase = {.method = {.ours = "mertz"},
                      .window = processing.window,
                      .half_width = phase_half_width,
                      .ramp = is_double_sided ? "none" : "linear"};
  if (header.transform_length >= 2 && header.transform_length <= limits::transform_length)
    processing.transform_length = header.transform_length;
  const auto [low, high] = std::minmax(header.first_wavenumber, header.last_wavenumber);
  // The ends lie on bins but are rounded, so the band gets a little room.
  if (header.x_unit == 1 && low >= 0 && is_positive(high - low))
    processing.kept_band = {std::floor(100 * low - 0.5) / 100, std::ceil(100 * high + 0.5) / 100};
  return processing;
}

Measurement describe_measurement(const Header& header, const Interferogram& own,
                                 const std::vector<Interferogram>& all) {
  Measurement measurement;
  measurement.format = "Thermo OMNIC";
  measurement.opd_axis = 0;
  if (is_positive(header.laser_wavenumber) && is_positive(header.sample_spacing))
    measurement.opd_step_cm = header.sample_spacing / (2 * header.laser_wavenumber);
  // The header's ZPD is the sample's, and cannot be that of a background of another length.
  if (header.zpd < own.samples && own.samples == all.front().samples) measurement.zpd = header.zpd;
  if (!is_positive(own.gain)) {
    measurement.doubts.emplace_back(
        "It does not give this interferogram's gain, so a ratio may be off by a factor.");
  }
  measurement.processing = describe_processing(header, own.samples);
  if (own.name != all.back().name) {
    measurement.processing->background = {
        {}, all.back().name, header.is_quotient() ? "transmittance" : "absorbance"};
  }
  return measurement;
}

std::vector<std::string> names_of(const std::vector<Interferogram>& all) {
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Interferogram::name);
  return names;
}

}  // namespace
}  // namespace omnic

std::vector<std::string> list_omnic_datasets(const std::filesystem::path& path) {
  return omnic::names_of(omnic::SpaFile(path).interferograms());
}

std::unique_ptr<CubeReader> open_omnic(const std::filesystem::path& path,
                                       const std::optional<std::string>& dataset,
                                       const CubeKeys& keys) {
  const omnic::SpaFile spa(path);
  const std::vector<omnic::Interferogram> all = spa.interferograms();
  const omnic::Interferogram& own =
      all[choose_dataset(spa.file, omnic::names_of(all), dataset, keys.dataset)];
  RawLayout layout;
  layout.dataset = own.name;
  layout.shape = {own.samples};
  layout.format = {SampleType::float32};
  layout.stored_axes = {0};
  layout.data_files = {path};
  layout.offset = own.offset;
  layout.axes = {{"opd", {}, {}}};
  layout.attributes = spa.attributes();
  layout.measurement = omnic::describe_measurement(spa.header, own, all);
  if (!dataset && own.name != "/sample") layout.measurement.stands_in_for = "sample";
  return decode_cube(open_raw_cube(std::move(layout), keys),
                     {.scale = omnic::is_positive(own.gain) ? 1 / own.gain : 1});
}

}  // namespace centerburst::formats
