// A text header, and beside it the spectra alone, interleaved by pixel.

#include <fmt/format.h>

#include <bit>
#include <fstream>
#include <iomanip>
#include <set>

#include "centerburst/version.hpp"
#include "core/names.hpp"
#include "core/overloaded.hpp"
#include "datasets/outputs/output.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view envi_opening = "ENVI\nprogram = centerburst\nfingerprint = ";

/// The format has no escapes, so whatever would end a value or a key is written as in a URL.
std::string percent_encoded(std::string_view text, std::string_view also = "") {
  std::string encoded;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_plain = code >= ' ' && code < 0x7f && letter != '%' && letter != '{' &&
                          letter != '}' && also.find(letter) == std::string_view::npos;
    encoded += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", code);
  }
  return encoded;
}

template <class Value>
std::string envi_value(const Value& value) {
  const Overloaded spell{[](const std::string& text) { return percent_encoded(text); },
                         [](const std::vector<std::string>& texts) {
                           std::vector<std::string> items;
                           items.reserve(texts.size());
                           for (const std::string& text : texts)
                             items.push_back(percent_encoded(text, ","));
                           return fmt::format("{{{}}}", fmt::join(items, ", "));
                         },
                         []<class T>(const std::vector<T>& numbers) {
                           return fmt::format("{{{}}}", fmt::join(numbers, ", "));
                         },
                         [](auto number) { return fmt::to_string(number); }};
  return std::visit(spell, value);
}

class EnviOutput final : public Output {
 public:
  using Output::Output;

  [[nodiscard]] std::vector<fs::path> files() const override {
    return {fs::path(target()).replace_extension(".img"), target()};
  }

  [[nodiscard]] std::optional<std::string> earlier_fingerprint() const override {
    // A run that was killed between the two renames leaves its header as a partial file.
    const bool has_header = fs::exists(target());
    const std::string text =
        read_opening(has_header ? target() : PartialFile::path_for(target()), kibibyte);
    if (!text.starts_with(envi_opening)) return std::nullopt;
    const std::string rest = text.substr(envi_opening.size());
    return has_header && is_whole(text) ? rest.substr(0, rest.find('\n')) : "";
  }

  [[nodiscard]] bool earlier_has_spectra() const override {
    return read_opening(target(), kibibyte).find("wavelength units = Unknown") == std::string::npos;
  }

  void publish(const Provenance& provenance) override {
    PartialFile header(target());
    Index bytes = 0;
    describe(provenance, [&](std::string_view text) {
      header.file().write(bytes, text.data(), std::ssize(text));
      bytes += std::ssize(text);
    });
    header.file().sync();
    file().resize(placement().offsets[Part::flags]);
    file().sync();
    // The earlier header must never stand beside the new data.
    fs::remove(fs::path(header.path()).replace_extension());
    claim().commit();
    header.commit();
  }

 private:
  /// Of an earlier output, whose header opens so.
  [[nodiscard]] bool is_whole(const std::string& opening) const {
    const auto field = [&](const std::string& key) {
      const std::size_t at = opening.find("\n" + key + " = ");
      return at != std::string::npos ? std::strtod(&opening[at + key.size() + 4], nullptr) : 0;
    };
    std::error_code absent;
    const auto bytes = static_cast<double>(fs::file_size(files().front(), absent));
    if (bytes !=
        field("samples") * field("lines") * field("bands") * (field("data type") == 6 ? 8 : 4))
      return false;
    // The config comes after all that a reader needs.
    std::ifstream header(target());
    for (std::string line; header >> std::setw(kibibyte) >> line;
         header.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
      if (line == "config")
        return !header.ignore(std::numeric_limits<std::streamsize>::max(), '\n').eof();
    }
    return false;
  }

  void describe(const Provenance& provenance, FunctionRef<void(std::string_view)> write) const {
    const OutputContents& all = contents();
    const Shape pixels = all.box(Part::flags, Box::whole(all.pixel_shape)).extent;
    const Index samples = pixels.empty() ? 1 : pixels.back();
    const std::string unit = all.axis_unit();
    std::string text = std::string(envi_opening) + provenance.fingerprint + "\n";
    std::set<std::string> taken;
    const auto add = [&](const std::string& key, const auto& value) {
      if (taken.insert(canonical_name(key)).second) text += fmt::format("{} = {}\n", key, value);
    };
    add("description",
        fmt::format("{{{} in {}}}", all.quantity, all.units.empty() ? "1" : all.units));
    add("file type", "ENVI Standard");
    add("samples", samples);
    add("lines", volume(pixels) / samples);
    add("bands", all.values.length);
    add("header offset", 0);
    add("data type", all.is_complex ? 6 : 4);
    add("interleave", "bip");
    add("byte order", std::endian::native == std::endian::little ? 0 : 1);
    add("wavelength units", unit == "cm-1" ? "Wavenumber"
                            : unit == "um" ? "Micrometers"
                            : unit == "nm" ? "Nanometers"
                                           : "Unknown");
    std::vector<double> axis(all.values.length);
    for (Index bin = 0; bin < std::ssize(axis); ++bin) axis[bin] = all.values.computed(bin);
    add("wavelength", fmt::format("{{{}}}", fmt::join(axis, ",\n")));
    add("pixel shape", fmt::format("{{{}}}", fmt::join(pixels, ", ")));
    for (Index number = 0, kept = 0; number < std::ssize(all.pixel_axes); ++number) {
      if (number == all.averaged_axis) continue;
      const Axis& described = all.pixel_axes[number];
      const std::string key = fmt::format("axis {}", kept++);
      if (!described.name.empty()) add(key + " name", percent_encoded(described.name));
      if (described.coordinates.empty()) continue;
      write(std::exchange(text, "}\n") + key + " coordinates = {");
      described.coordinates.for_each_piece([&](Index first, const Coordinates::List& piece) {
        const std::string list = envi_value(piece);
        write((first > 0 ? ", " : "") + list.substr(1, list.size() - 2));
      });
    }
    add("version", version);
    if (!provenance.earlier_versions.empty()) add("earlier versions", provenance.earlier_versions);
    add("backend", provenance.backend);
    add("checks", percent_encoded(provenance.checks));
    add("config", percent_encoded(provenance.config));
    for (const auto& [name, value] : all.attributes) {
      const auto* words = std::get_if<std::string>(&value);
      if (all.keeps_pixels && words != nullptr &&
          (name == "map info" || name == "coordinate system string")) {
        add(name, fmt::format("{{{}}}", envi_value(value)));
      } else {
        add("input " + percent_encoded(name, "=;"), envi_value(value));
      }
    }
    write(text);
  }
};

}  // namespace

std::unique_ptr<Output> make_envi_output(const fs::path& target, OutputContents contents) {
  return std::make_unique<EnviOutput>(target, std::move(contents));
}

}  // namespace centerburst
