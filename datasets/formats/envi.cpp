// ENVI: a text header of `name = value` fields, beside a file of plain numbers.

#include <algorithm>
#include <array>
#include <cmath>

#include "datasets/formats/encoding.hpp"
#include "datasets/formats/formats.hpp"
#include "datasets/formats/input_file.hpp"
#include "datasets/formats/metadata.hpp"
#include "datasets/formats/raw_cube.hpp"
#include "datasets/formats/samples.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst::formats {
namespace {

namespace fs = std::filesystem;

constexpr Index most_envi_header_bytes = 4 * mebibyte;

class EnviHeader {
 public:
  explicit EnviHeader(const fs::path& path) : file(path) {
    if (file.size() > most_envi_header_bytes || !is_envi_header(file.head(16)))
      file.reject("is not an ENVI header, which is a short text that begins with ENVI. Check it.");
    const std::string text = file.head(most_envi_header_bytes);
    for (std::string_view rest = text; !rest.empty();) rest = trimmed(take_field(rest));
  }

  [[nodiscard]] std::string_view text(const std::string& name) const {
    const auto found = fields.find(name);
    return found != fields.end() ? std::string_view(found->second) : "";
  }

  [[nodiscard]] Index integer(const std::string& name, Index least) const {
    const auto number = parse_number<Index>(text(name));
    if (!number || *number < least) reject(name, fmt::format("a whole number from {}", least));
    return *number;
  }

  [[nodiscard]] std::vector<double> numbers(const std::string& name) const {
    std::vector<double> list;
    for (const std::string_view item : split(text(name), ", \t\r\n")) {
      const auto number = parse_number<double>(item);
      if (!number) reject(name, "numbers with decimal points");
      list.push_back(*number);
    }
    return list;
  }

  [[noreturn]] void reject(const std::string& name, std::string_view wanted) const {
    if (text(name).empty()) file.reject("has no '{}', which must be {}. Add it.", name, wanted);
    file.reject("has '{} = {}', which must be {}. Correct it.", name,
                printable(text(name).substr(0, 40)), wanted);
  }

  InputFile file;
  /// By names in lower case, without the braces around a value.
  std::map<std::string, std::string> fields;

 private:
  /// Takes a line, or as many as a value in braces fills, and returns the rest.
  std::string_view take_field(std::string_view rest) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos || line.starts_with(';')) return rest.substr(line.size());
    const std::string name = lower_case(trimmed(line.substr(0, equals)));
    const std::string_view after = trimmed(rest.substr(equals + 1));
    if (!after.starts_with('{')) {
      fields[name] = trimmed(line.substr(equals + 1));
      return rest.substr(line.size());
    }
    const std::size_t end = after.find('}');
    if (end == std::string_view::npos) {
      file.reject("is truncated: the brace after '{}' is never closed. Copy it again.",
                  printable(name.substr(0, 40)));
    }
    fields[name] = trimmed(after.substr(1, end - 1));
    return after.substr(end + 1);
  }
};

bool is_own_header(const fs::path& header) {
  return InputFile(header).head(std::ssize(own_envi_signature)) == own_envi_signature;
}

fs::path find_envi_data(const fs::path& header, const CubeKeys& keys) {
  const Siblings siblings(header);
  if (const auto image = siblings.find(header.stem().string() + ".img");
      image && is_own_header(header))
    return *image;
  std::vector<fs::path> found;
  for (const char* extension : {"", ".img", ".dat", ".raw", ".bsq", ".bil", ".bip", ".bin"}) {
    const auto file = siblings.find(header.stem().string() + extension);
    if (file && *file != header) found.push_back(*file);
  }
  if (found.size() == 1) return found.front();
  if (found.empty()) {
    fail(ErrorKind::input,
         "{} is an ENVI header, and no data file such as {}.img is beside it. Put that there, or "
         "set {} to it.",
         header.string(), header.stem().string(), keys.path);
  }
  fail(ErrorKind::input, "{} could describe {} or {}. Set {} to one of them.", header.string(),
       found[0].filename().string(), found[1].filename().string(), keys.path);
}

SampleFormat envi_format(const EnviHeader& header) {
  using enum SampleType;
  static const std::map<Index, SampleFormat> formats{
      {1, {uint8}},   {2, {int16}},         {3, {int32}},         {4, {float32}},
      {5, {float64}}, {6, {float32, true}}, {9, {float64, true}}, {12, {uint16}},
      {13, {uint32}}, {14, {int64}},        {15, {uint64}}};
  const auto found = formats.find(parse_number<Index>(header.text("data type")).value_or(0));
  if (found == formats.end()) header.reject("data type", "1 to 6, 9, or 12 to 15");
  return found->second;
}

/// Whatever the interleave, the cube is (lines, samples, bands).
void read_storage(const EnviHeader& header, RawLayout& layout) {
  layout.shape = {header.integer("lines", 1), header.integer("samples", 1),
                  header.integer("bands", 1)};
  layout.format = envi_format(header);
  if (!header.text("header offset").empty()) layout.offset = header.integer("header offset", 0);

  const std::string_view order = header.text("byte order");
  if (layout.format.bytes() > 1 && order.empty()) {
    layout.measurement.doubts.emplace_back(
        "The header has no byte order, and little-endian is assumed. Add 'byte order = 0', or 1 "
        "for big-endian.");
  } else if (layout.format.bytes() > 1 && order != "0" && order != "1") {
    header.reject("byte order", "0 for little-endian or 1 for big-endian");
  }
  layout.is_big_endian = order == "1";

  static const std::map<std::string, Shape> interleaves{
      {"bsq", {2, 0, 1}}, {"bil", {0, 2, 1}}, {"bip", {0, 1, 2}}};
  const auto interleave = interleaves.find(lower_case(header.text("interleave")));
  if (interleave == interleaves.end()) header.reject("interleave", "bsq, bil or bip");
  layout.stored_axes = interleave->second;

  for (const char* name : {"file compression", "major frame offsets", "minor frame offsets"}) {
    if (std::ranges::any_of(header.numbers(name), [](double value) { return value != 0; }))
      header.reject(name, "0, with the data unpacked to plain numbers");
  }
}

/// Other bytes may follow the cube, but whole further slices mean that the header is wrong.
void check_surplus(const EnviHeader& header, RawLayout& layout, const CubeKeys& keys) {
  const InputFile data(layout.data_files.front());
  check_shape(layout.shape, data.path().string(), keys.path);
  const Index bytes = volume(layout.shape) * layout.format.bytes();
  if (data.size() - layout.offset <= bytes) return;
  const Index surplus = data.size() - layout.offset - bytes;
  if (std::ranges::any_of(layout.shape,
                          [&](Index length) { return surplus % (bytes / length) == 0; })) {
    header.file.reject(
        "describes {} bytes, and {} holds {}. Check its lines, samples, bands and data type.",
        bytes, data.path().filename().string(), bytes + surplus);
  }
  layout.measurement.doubts.push_back(
      fmt::format("{} spare bytes follow the cube, and are left out. If they precede it, set "
                  "'header offset = {}'.",
                  surplus, layout.offset + surplus));
}

Axis band_axis(const EnviHeader& header, Index bands) {
  std::vector<double> wavelengths = header.numbers("wavelength");
  if (wavelengths.empty()) return {"band", {}, {}};
  if (std::ssize(wavelengths) != bands)
    header.reject("wavelength", fmt::format("{} numbers, one for each band", bands));
  const std::string units = to_utf8(header.text("wavelength units"));
  if (lower_case(units) == "wavenumber")
    return {"wavenumber", {{"units", "cm-1"}}, std::move(wavelengths)};
  Axis axis{"wavelength", {}, std::move(wavelengths)};
  if (!units.empty()) axis.attributes.push_back({"units", units});
  return axis;
}

double same_for_all_bands(const EnviHeader& header, const std::string& name, double fallback) {
  const std::vector<double> values = header.numbers(name);
  if (values.empty()) return fallback;
  if (std::ranges::count(values, values[0]) != std::ssize(values) || !std::isfinite(values[0]))
    header.reject(name, "the same for all bands, or be left out to take the numbers as stored");
  return values[0];
}

std::vector<Attribute> envi_attributes(const EnviHeader& header) {
  static constexpr std::array about_storage{"lines",
                                            "samples",
                                            "bands",
                                            "data type",
                                            "interleave",
                                            "byte order",
                                            "header offset",
                                            "file type",
                                            "file compression",
                                            "major frame offsets",
                                            "minor frame offsets",
                                            "data gain values",
                                            "data offset values",
                                            "data ignore value",
                                            "default stretch"};
  static constexpr std::array about_bands{"wavelength", "wavelength units", "fwhm",
                                          "bbl",        "band names",       "default bands"};
  Metadata metadata;
  for (const auto& [name, value] : header.fields) {
    if (std::ranges::count(about_storage, name) + std::ranges::count(about_bands, name) == 0)
      metadata.add({name, value});
  }
  return metadata.all();
}

}  // namespace

bool is_envi_header(std::string_view head) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (head.starts_with(byte_order_mark)) head.remove_prefix(byte_order_mark.size());
  return trimmed(head).starts_with("ENVI");
}

std::optional<fs::path> find_envi_header(const fs::path& data) {
  const Siblings siblings(data);
  for (const fs::path& name : {data.filename(), data.stem()}) {
    auto header = siblings.find(name.string() + ".hdr");
    if (!header) continue;
    // An output is often named after its input, and describes only its own .img.
    const auto image = siblings.find(name.string() + ".img");
    if (!image || image->filename() == data.filename() || !is_own_header(*header)) return header;
  }
  return std::nullopt;
}

std::unique_ptr<CubeReader> open_envi(const fs::path& path, const CubeKeys& keys) {
  const bool is_header = is_envi_header(InputFile(path).head(16));
  const EnviHeader header(is_header ? path : find_envi_header(path).value_or(path));

  RawLayout layout;
  read_storage(header, layout);
  layout.data_files = {is_header ? find_envi_data(path, keys) : path};
  layout.header_files = {header.file.path()};
  layout.axes = {{"y", {}, {}}, {"x", {}, {}}, band_axis(header, layout.shape.back())};
  layout.attributes = envi_attributes(header);
  layout.measurement.format = "ENVI";
  layout.measurement.notes = {"The axes are lines, samples and bands, whatever the interleave."};
  layout.measurement.opd_axis = 2;

  check_surplus(header, layout, keys);
  auto cube = open_raw_cube(std::move(layout), keys);
  Encoding encoding{.offset = same_for_all_bands(header, "data offset values", 0),
                    .scale = same_for_all_bands(header, "data gain values", 1),
                    .missing = header.numbers("data ignore value")};
  if (encoding.missing.size() > 1) header.reject("data ignore value", "one number");
  return decode_cube(std::move(cube), std::move(encoding));
}

}  // namespace centerburst::formats
