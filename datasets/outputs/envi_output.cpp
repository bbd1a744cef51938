// A text header, and beside it the spectra alone, interleaved by pixel.

#include <fmt/format.h>

#include <bit>
#include <fstream>
#include <iomanip>
#include <iterator>
#include <limits>

#include "centerburst/version.hpp"
#include "datasets/formats/formats.hpp"
#include "datasets/outputs/envi_header_writer.hpp"
#include "datasets/outputs/output.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view envi_opening = "ENVI\nprogram = centerburst\nfingerprint = ";
static_assert(envi_opening.starts_with(formats::own_envi_signature));

bool ends_with_whole_field(std::istream& header) {
  bool is_in_braces = false;
  char last = 0;
  for (std::istreambuf_iterator<char> letter(header), end; letter != end; ++letter) {
    last = *letter;
    if (last == '{' || last == '}') is_in_braces = last == '{';
  }
  return last == '\n' && !is_in_braces;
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
    describe(provenance, header.file());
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
      if (line == "config") return ends_with_whole_field(header);
    }
    return false;
  }

  void describe(const Provenance& provenance, const File& file) const {
    const OutputContents& all = contents();
    const Shape pixels = all.result_pixels();
    const Index samples = pixels.empty() ? 1 : pixels.back();
    const std::string unit = all.axis_unit();
    EnviHeaderWriter header(file);
    header.add("program", "centerburst");
    header.add("fingerprint", provenance.fingerprint);
    header.add("description",
               fmt::format("{{{} in {}}}", all.quantity, all.units.empty() ? "1" : all.units));
    header.add("file type", "ENVI Standard");
    header.add("samples", samples);
    header.add("lines", volume(pixels) / samples);
    header.add("bands", all.values.length);
    header.add("header offset", "0");
    header.add("data type", all.is_complex ? 6 : 4);
    header.add("interleave", "bip");
    header.add("byte order", std::endian::native == std::endian::little ? "0" : "1");
    header.add("wavelength units", unit == "cm-1" ? "Wavenumber"
                                   : unit == "um" ? "Micrometers"
                                   : unit == "nm" ? "Nanometers"
                                                  : "Unknown");
    std::vector<double> axis(all.values.length);
    for (Index bin = 0; bin < std::ssize(axis); ++bin) axis[bin] = all.values.computed(bin);
    header.add("wavelength", fmt::format("{{{}}}", fmt::join(axis, ",\n")));
    header.add("pixel shape", fmt::format("{{{}}}", fmt::join(pixels, ", ")));
    for (Index number = 0, kept = 0; number < std::ssize(all.pixel_axes); ++number) {
      if (number == all.averaged_axis) continue;
      const Axis& described = all.pixel_axes[number];
      const std::string key = fmt::format("axis {}", kept++);
      if (!described.name.empty()) header.add_text(key + " name", described.name);
      header.add_list(key + " coordinates", described.coordinates);
    }
    header.add("version", version);
    if (!provenance.earlier_versions.empty())
      header.add("earlier versions", provenance.earlier_versions);
    header.add("backend", provenance.backend);
    header.add_text("checks", provenance.checks);
    header.add_text("config", provenance.config);
    for (const Attribute& attribute : all.attributes) {
      const auto* words = std::get_if<std::string>(&attribute.value);
      if (all.keeps_pixels && words != nullptr &&
          (attribute.name == "map info" || attribute.name == "coordinate system string")) {
        header.add_georeference(attribute.name, *words);
      } else {
        header.add_attribute(attribute);
      }
    }
    header.flush();
  }
};

}  // namespace

std::unique_ptr<Output> make_envi_output(const fs::path& target, OutputContents contents) {
  return std::make_unique<EnviOutput>(target, std::move(contents));
}

}  // namespace centerburst
