// One spectrum as JCAMP-DX 4.24: records of `##LABEL=value`, of which the last holds the numbers.

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <fstream>
#include <utility>

#include "core/error.hpp"
#include "datasets/outputs/appender.hpp"
#include "datasets/outputs/output.hpp"
#include "datasets/outputs/percent_encoding.hpp"
#include "datasets/outputs/records.hpp"

namespace centerburst {
namespace {

constexpr Index jcamp_line_width = 80;
constexpr std::string_view jcamp_signature = "\n##$PROGRAM=centerburst\n";
constexpr std::string_view jcamp_end = "##END=\n";
/// More than the records before that take.
constexpr Index jcamp_opening_bytes = 4 * kibibyte;

/// The fewest digits that give the same bits. A small `e` would be a digit of a compressed form.
std::string jcamp_number(auto value) {
  std::string text = fmt::to_string(value);
  std::ranges::replace(text, 'e', 'E');
  return text;
}

std::string jcamp_record(std::string_view label, std::string_view text) {
  const std::string opening = fmt::format("##{}=", label);
  // `##` starts a record and `$$` a comment.
  return opening + percent_encoded(text, "#$=", jcamp_line_width - std::ssize(opening)) + "\n";
}

std::string jcamp_label(std::string_view name) {
  std::string label;
  for (const char letter : name)
    label += letter == '_' ? ' ' : static_cast<char>(std::toupper(letter));
  return label;
}

class JcampOutput final : public Output {
 public:
  JcampOutput(const std::filesystem::path& target, OutputContents given)
      : Output(target, std::move(given)) {
    const OutputContents& all = contents();
    if (const Index spectra = volume(all.result_pixels()); spectra > 1) {
      fail(ErrorKind::config,
           "a JCAMP-DX file holds one spectrum, and this run gives {}. End output.path in .h5 or "
           ".csv, or join them with binning or input.sweep_axis.",
           spectra);
    }
    if (!all.is_spectral || all.is_complex) {
      fail(ErrorKind::config,
           "a JCAMP-DX file holds a real spectrum, and this run gives {}. Add {}, or end "
           "output.path in .h5 or .csv.",
           all.is_spectral ? "a complex one" : "none",
           all.is_spectral ? "phase_correction" : "fft");
    }
  }

  [[nodiscard]] std::optional<std::string> earlier_fingerprint() const override {
    if (read_opening(target(), jcamp_opening_bytes).find(jcamp_signature) == std::string::npos)
      return std::nullopt;
    if (!is_whole()) return "";
    constexpr std::string_view label = "##$FINGERPRINT=";
    std::ifstream text(target());
    std::string lines;
    while (std::getline(text, lines) && !lines.starts_with(label)) {
    }
    if (!text) return "";
    for (std::string line; std::getline(text, line) && !line.starts_with("##");) lines += line;
    return percent_decoded(lines.substr(label.size()));
  }

  [[nodiscard]] bool earlier_has_spectra() const override { return true; }

  void publish(const Provenance& provenance) override {
    const Box pixel = Box::whole(contents().pixel_shape);
    std::vector<float> spectrum(contents().values.length);
    std::uint32_t flags = 0;
    read(Part::spectra, pixel, spectrum.data());
    read(Part::flags, pixel, &flags);

    file().resize(0);
    Appender text(file());
    describe(provenance, flags, text);
    tabulate(spectrum, text);
    text.append(jcamp_end);
    text.flush();
    claim().commit();
  }

 private:
  /// Of an earlier output.
  [[nodiscard]] bool is_whole() const {
    const File earlier(target(), O_RDONLY, ErrorKind::output);
    std::string end(jcamp_end.size(), '\0');
    earlier.read(earlier.size() - std::ssize(end), end.data(), std::ssize(end));
    return end == jcamp_end;
  }

  void describe(const Provenance& provenance, std::uint32_t flags, Appender& text) const {
    const OutputContents& all = contents();
    const auto add = [&](std::string_view label, std::string_view value) {
      text.append(jcamp_record(label, value));
    };
    // Our own word comes first, so that no reader takes a name for a number.
    add("TITLE", fmt::format("{} of {}", all.quantity, all.input_name));
    add("JCAMP-DX", "4.24");
    add("DATA TYPE", "INFRARED SPECTRUM");
    add("ORIGIN", "centerburst");
    add("OWNER", "unknown");
    add("$PROGRAM", "centerburst");
    add("$FLAGS", std::to_string(flags));
    for (const auto& [name, value] : provenance_records(all, provenance))
      add("$" + jcamp_label(name), value);

    const std::string unit = all.axis_unit();
    const bool is_ratio = all.quantity == "absorbance" || all.quantity == "transmittance";
    add("XUNITS", unit == "um" ? "MICROMETERS" : unit == "nm" ? "NANOMETERS" : "1/CM");
    add("YUNITS", is_ratio ? jcamp_label(all.quantity) : "ARBITRARY UNITS");
    add("YLABEL", all.units.empty() ? all.quantity : all.quantity + " in " + all.units);
  }

  /// The standard's `?` for a bin without a value stops some readers. So such bins are left out,
  /// and then the rest are listed as pairs.
  void tabulate(const std::vector<float>& spectrum, Appender& text) const {
    const auto& x = contents().values.computed;
    const auto add = [&](std::string_view label, auto number) {
      text.append(jcamp_record(label, jcamp_number(number)));
    };
    std::vector<Index> bins;
    for (Index bin = 0; bin < std::ssize(spectrum); ++bin) {
      if (std::isfinite(spectrum[bin])) bins.push_back(bin);
    }
    const Index points = std::ssize(bins);
    const bool is_even = points > 1 && bins.back() - bins.front() + 1 == points;

    add("XFACTOR", 1);
    add("YFACTOR", 1);
    add("NPOINTS", points);
    // Readers divide the range by the number of steps.
    if (points > 1) {
      const auto [least, most] =
          std::ranges::minmax(bins, {}, [&](Index bin) { return spectrum[bin]; });
      add("FIRSTX", x(bins.front()));
      add("LASTX", x(bins.back()));
      if (is_even)
        add("DELTAX", (x(bins.back()) - x(bins.front())) / static_cast<double>(points - 1));
      add("FIRSTY", spectrum[bins.front()]);
      add("MINY", spectrum[least]);
      add("MAXY", spectrum[most]);
    }

    text.append(is_even ? "##XYDATA=(X++(Y..Y))\n" : "##XYPOINTS=(XY..XY)\n");
    std::string line;
    for (const Index bin : bins) {
      const std::string y = (is_even ? " " : ", ") + jcamp_number(spectrum[bin]);
      if (!line.empty() && (!is_even || std::ssize(line) + std::ssize(y) > jcamp_line_width))
        text.append(std::exchange(line, "") + "\n");
      if (line.empty()) line = jcamp_number(x(bin));
      line += y;
    }
    if (!line.empty()) text.append(line + "\n");
  }
};

}  // namespace

std::unique_ptr<Output> make_jcamp_output(const std::filesystem::path& target,
                                          OutputContents contents) {
  return std::make_unique<JcampOutput>(target, std::move(contents));
}

}  // namespace centerburst
