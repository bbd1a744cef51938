// Bruker OPUS: a directory of blocks, which hold either numbers or parameters with three-letter
// keys. An interferogram comes with a block of parameters that gives its length and scale.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/limits.hpp"
#include "datasets/formats/encoding.hpp"
#include "datasets/formats/formats.hpp"
#include "datasets/formats/input_file.hpp"
#include "datasets/formats/metadata.hpp"
#include "datasets/formats/raw_cube.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst::formats {
namespace {

// A block's type is the sum of such fields.
constexpr std::uint32_t of_sample = 0x4;
constexpr std::uint32_t of_background = 0x8;
constexpr std::uint32_t interferogram_block = 0x803;
constexpr std::uint32_t status_block = 0x10;
constexpr std::uint32_t instrument_block = 0x20;
constexpr std::uint32_t acquisition_block = 0x30;
constexpr std::uint32_t transform_block = 0x40;
constexpr std::uint32_t optics_block = 0x60;
constexpr std::uint32_t origin_block = 0xa0;
constexpr std::uint32_t of_second_detector = 0x8000;
/// The bits above these mark versions of one block.
constexpr std::uint32_t kind_bits = 0x3fffff;
constexpr std::uint32_t series_bits = 0x380000;

constexpr Index most_blocks = 65536;
constexpr Index most_parameter_bytes = mebibyte;
constexpr std::string_view uncorrected_suffix = "_uncorrected";

struct OpusBlock {
  std::uint32_t type;
  Index bytes;
  Index offset;
};

class Parameters {
 public:
  /// An entry is a key, a type, a length in 16-bit words and a value. Earlier keys stay.
  void add(const InputFile& file, const OpusBlock& block) {
    if (block.bytes > most_parameter_bytes) file.reject_as_damaged("a block of parameters is huge");
    const std::string bytes = file.read(block.offset, block.bytes);
    for (Index at = 0; at + 8 <= block.bytes && bytes.compare(at, 3, "END") != 0;) {
      const std::string key = bytes.substr(at, 3);
      const auto type = number_at<std::uint16_t>(bytes, at + 4);
      const Index length = 2 * Index{number_at<std::uint16_t>(bytes, at + 6)};
      const std::string value = bytes.substr(at + 8, length);
      if (std::ssize(value) < length) file.reject_as_damaged("a parameter runs out of its block");
      values_.try_emplace(key, type == 0 ? Attribute{key, Index{number_at<std::int32_t>(value, 0)}}
                               : type == 1 ? Attribute{key, number_at<double>(value, 0)}
                                           : Attribute{key, to_utf8(value)});
      at += 8 + length;
    }
  }

  [[nodiscard]] std::string text(const std::string& key) const {
    const auto* value = find<std::string>(key);
    return value != nullptr ? *value : "";
  }

  /// Some numbers, such as ZFF, are stored as text.
  [[nodiscard]] std::optional<double> number(const std::string& key) const {
    if (const auto* whole = find<Index>(key)) return static_cast<double>(*whole);
    const auto* real = find<double>(key);
    const auto value = real != nullptr ? *real : parse_number<double>(text(key));
    return value && std::isfinite(*value) ? value : std::nullopt;
  }

  [[nodiscard]] std::vector<Attribute> attributes() const {
    Metadata metadata;
    for (const auto& [key, attribute] : values_) metadata.add(attribute);
    return metadata.all();
  }

 private:
  template <class T>
  [[nodiscard]] const T* find(const std::string& key) const {
    const auto found = values_.find(key);
    return found != values_.end() ? std::get_if<T>(&found->second.value) : nullptr;
  }

  std::map<std::string, Attribute> values_;
};

class OpusFile {
 public:
  explicit OpusFile(const std::filesystem::path& path) : file(path) {
    const std::string header = file.read(0, 24);
    const Index count = number_at<std::int32_t>(header, 20);
    if (count > most_blocks) file.reject_as_damaged("its directory claims to be huge");
    const std::string directory = file.read(number_at<std::int32_t>(header, 12), 12 * count);
    for (Index at = 0; at < std::ssize(directory); at += 12) {
      blocks_.push_back({number_at<std::uint32_t>(directory, at),
                         4 * Index{number_at<std::int32_t>(directory, at + 4)},
                         number_at<std::int32_t>(directory, at + 8)});
    }
  }

  /// The last block of that type, which is its latest version.
  [[nodiscard]] const OpusBlock* find(std::uint32_t type, std::uint32_t bits = kind_bits) const {
    const auto found = std::find_if(blocks_.rbegin(), blocks_.rend(), [&](const OpusBlock& block) {
      return (block.type & bits) == type;
    });
    return found != blocks_.rend() ? &*found : nullptr;
  }

  /// The background has blocks of its own. Only its instrument's block never is the sample's.
  [[nodiscard]] Parameters parameters(std::uint32_t owner) const {
    Parameters all;
    for (const std::uint32_t type :
         {status_block + interferogram_block, instrument_block, acquisition_block, transform_block,
          optics_block, origin_block}) {
      const OpusBlock* block = find(type + owner);
      if (block == nullptr && (owner == of_sample || type != instrument_block)) block = find(type);
      if (block != nullptr) all.add(file, *block);
    }
    return all;
  }

  InputFile file;

 private:
  std::vector<OpusBlock> blocks_;
};

bool corrects_nonlinearity(const Parameters& parameters) {
  return parameters.number("NLA").value_or(0) != 0 && parameters.number("NLI") != 0;
}

std::vector<std::string> datasets_in(const OpusFile& opus) {
  std::vector<std::string> names;
  for (const std::uint32_t owner : {of_sample, of_background}) {
    if (opus.find(interferogram_block + owner) == nullptr) continue;
    const std::string name = owner == of_sample ? "/sample" : "/background";
    names.push_back(name);
    if (corrects_nonlinearity(opus.parameters(owner)))
      names.push_back(name + std::string(uncorrected_suffix));
  }
  if (!names.empty()) return names;
  if (opus.find(interferogram_block + of_sample, kind_bits & ~series_bits) != nullptr)
    opus.file.reject("holds a series of interferograms. Extract them to single files in OPUS.");
  opus.file.reject(
      "holds no interferogram. Have OPUS save the sample's interferogram with the measurement.");
}

/// A scan that was to run both ways has one sweep if none in some direction was good.
Index count_sweeps(const Parameters& parameters) {
  const std::string mode = parameters.text("AQM");
  const bool runs_both_ways = mode == "DD" || mode == "SD";
  return runs_both_ways && parameters.number("GFW") != 0 && parameters.number("GBW") != 0 ? 2 : 1;
}

/// y is x CSF, and the sample NLA (y + NLB y^2).
Encoding opus_encoding(const Parameters& parameters, bool is_corrected) {
  const double scale = parameters.number("CSF").value_or(1);
  if (!is_corrected || !corrects_nonlinearity(parameters)) return {.scale = scale};
  const double gain = scale * parameters.number("NLA").value_or(1);
  return {.scale = gain, .curvature = gain * scale * parameters.number("NLB").value_or(0)};
}

Processing::Choice translate(const std::string& code,
                             const std::map<std::string, std::string>& names) {
  const auto found = names.find(code);
  return {code, found != names.end() ? found->second : ""};
}

std::optional<Index> half_width_for(std::optional<double> resolution, double step) {
  const double half_width = std::floor(0.9 / (resolution.value_or(0) * step)) - 1;
  if (!(half_width >= 1 && half_width <= limits::samples)) return std::nullopt;
  return static_cast<Index>(half_width);
}

/// The widths, the taper and the phase's window were fitted to spectra that OPUS computed.
Processing opus_processing(const Parameters& parameters, double step) {
  Processing processing;
  processing.window = translate(parameters.text("APF"), {{"BX", "boxcar"},
                                                         {"TR", "triangle"},
                                                         {"HG", "happ_genzel"},
                                                         {"B3", "blackman_harris_3"},
                                                         {"B4", "blackman_harris_4"},
                                                         {"NBW", "norton_beer_weak"},
                                                         {"NBM", "norton_beer_medium"},
                                                         {"NBS", "norton_beer_strong"}});
  processing.half_width = half_width_for(parameters.number("RES"), step);
  processing.edge_taper = 1.0 / 64;
  processing.phase_method = translate(
      parameters.text("PHZ"), {{"ML", "mertz"}, {"SM", "mertz_signed"}, {"PW", "magnitude"}});
  processing.phase_window = "blackman_harris_3";
  processing.phase_half_width = half_width_for(parameters.number("PHR"), step);
  processing.ramp = "smooth";

  const double zero_fill = parameters.number("ZFF").value_or(0);
  if (processing.half_width && zero_fill >= 1 && zero_fill <= limits::transform_length) {
    processing.transform_length =
        static_cast<Index>(zero_fill) *
        static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(*processing.half_width)));
  }
  const auto first = parameters.number("HFQ");
  const auto last = parameters.number("LFQ");
  if (first && last) processing.kept_band = {std::min(*first, *last), std::max(*first, *last)};
  return processing;
}

Measurement opus_measurement(const Parameters& parameters, bool has_background) {
  Measurement measurement;
  measurement.format = "Bruker OPUS";
  measurement.sweep_axis = 0;
  measurement.opd_axis = 1;
  // The folding limits enclose the band that the sampling leaves unambiguous.
  const double low = parameters.number("LFL").value_or(0);
  const double width = parameters.number("HFL").value_or(0) - low;
  const double order = low / width;
  if (width > 1e-6 && order >= 0 && order < 1e6 && std::abs(order - std::round(order)) < 1e-6) {
    measurement.opd_step_cm = 1 / (2 * width);
    measurement.folding_order = std::lround(order);
  }
  Processing processing = opus_processing(parameters, measurement.opd_step_cm.value_or(0));
  if (has_background) processing.background = {{}, "/background"};
  measurement.processing = std::move(processing);
  return measurement;
}

}  // namespace

std::vector<std::string> list_opus_datasets(const std::filesystem::path& path) {
  return datasets_in(OpusFile(path));
}

std::unique_ptr<CubeReader> open_opus(const std::filesystem::path& path,
                                      const std::optional<std::string>& dataset,
                                      const CubeKeys& keys) {
  const OpusFile opus(path);
  const std::vector<std::string> names = datasets_in(opus);
  const std::string name = std::filesystem::path("/") / lower_case(dataset.value_or(names.front()));
  if (std::ranges::count(names, name) == 0) {
    opus.file.reject("has no dataset {}. Set {} to one of these: {}.", name, keys.dataset,
                     fmt::join(names, ", "));
  }
  const std::uint32_t owner = name.starts_with("/sample") ? of_sample : of_background;
  const OpusBlock& block = *opus.find(interferogram_block + owner);
  const Parameters parameters = opus.parameters(owner);

  const double points = parameters.number("NPT").value_or(0);
  const Index sweeps = count_sweeps(parameters);
  if (points < 1 || 4 * points > static_cast<double>(block.bytes) || block.offset < 0 ||
      static_cast<Index>(points) % sweeps != 0) {
    opus.file.reject_as_damaged(fmt::format("{} points (NPT) cannot be {} sweeps in {} bytes",
                                            points, sweeps, block.bytes));
  }
  const double number_type = parameters.number("DPF").value_or(1);
  if (number_type != 1 && number_type != 2)
    opus.file.reject_as_damaged("its numbers (DPF) are neither floats nor integers");

  RawLayout layout;
  layout.dataset = name;
  layout.shape = {sweeps, static_cast<Index>(points) / sweeps};
  layout.format = {number_type == 1 ? SampleType::float32 : SampleType::int32};
  layout.stored_axes = {0, 1};
  layout.data_files = {path};
  layout.offset = block.offset;
  layout.axes = {{"sweep", {}, {}}, {"opd", {}, {}}};
  layout.attributes = parameters.attributes();
  // These describe the stored numbers.
  std::erase_if(layout.attributes, [](const Attribute& attribute) {
    return std::ranges::count(split("CSF DPF DXU FXV LXV MNY MXY NPT", " "), attribute.name) > 0;
  });
  layout.measurement = opus_measurement(
      parameters, owner == of_sample && std::ranges::count(names, "/background") > 0);
  if (!dataset && owner != of_sample) layout.measurement.stands_in_for = "sample";
  if (opus.find(interferogram_block + of_second_detector + owner) != nullptr)
    layout.measurement.doubts.emplace_back(
        "It has the interferogram of a second detector too, which is left out. To restore that, "
        "extract it in OPUS.");
  return decode_cube(open_raw_cube(std::move(layout), keys),
                     opus_encoding(parameters, !name.ends_with(uncorrected_suffix)));
}

}  // namespace centerburst::formats
