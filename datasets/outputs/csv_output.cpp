// A line for each bin: its coordinate, and then a column for each spectrum.

#include <fmt/format.h>

#include <regex>

#include "core/error.hpp"
#include "datasets/outputs/output.hpp"

namespace centerburst {
namespace {

/// What every spreadsheet opens.
constexpr Index most_csv_columns = 1024;
constexpr Index csv_values_at_once = 256 * kibibyte;

class CsvOutput final : public Output {
 public:
  CsvOutput(const std::filesystem::path& target, OutputContents given)
      : Output(target, std::move(given)),
        pixels_(contents().result_pixels()),
        parts_(contents().format(Part::spectra).parts()) {
    if (volume(pixels_) * parts_ < most_csv_columns) return;
    fail(ErrorKind::config,
         "a CSV file holds up to {} spectra, and this run gives {}. End output.path in .h5 or "
         ".hdr, or add binning.",
         (most_csv_columns - 1) / parts_, volume(pixels_));
  }

  [[nodiscard]] std::optional<std::string> earlier_fingerprint() const override {
    static const std::regex ours(R"(^[a-z]+ \([-\w]+\),[^,\n]+ of pixel \[[0 ]*\])");
    if (!std::regex_search(read_opening(target(), 256), ours)) return std::nullopt;
    return "";
  }

  [[nodiscard]] bool earlier_has_spectra() const override {
    return read_opening(target(), 4) == "wave";
  }

  void publish(const Provenance& /*provenance*/) override {
    const File lines = File::scratch_in(partial_path().parent_path());
    const Index bytes = write_lines(lines);
    const std::string title = titles();
    // The title comes last, so that the text of a killed run starts with zeros.
    file().resize(0);
    std::string piece;
    for (Index done = 0; done < bytes; done += std::ssize(piece)) {
      piece.resize(std::min(mebibyte, bytes - done));
      lines.read(done, piece.data(), std::ssize(piece));
      file().write(std::ssize(title) + done, piece.data(), std::ssize(piece));
    }
    file().write(0, title.data(), std::ssize(title));
    claim().commit();
  }

 private:
  /// No text of the user's goes in, so none can become a formula.
  [[nodiscard]] std::string titles() const {
    const OutputContents& all = contents();
    std::string text = fmt::format("{} ({})", all.values.path.substr(1), all.axis_unit());
    for (Index column = 0; column < volume(pixels_) * parts_; ++column) {
      text += fmt::format(",{} of pixel [{}]{}{}", all.quantity,
                          fmt::join(unravel(column / parts_, pixels_), " "),
                          parts_ == 1       ? ""
                          : column % 2 == 0 ? " real"
                                            : " imaginary",
                          all.units.empty() ? "" : " (" + all.units + ")");
    }
    return text + "\n";
  }

  /// Returns their bytes.
  [[nodiscard]] Index write_lines(const File& lines) const {
    const Scale& axis = contents().values;
    const Index spectra = volume(pixels_);
    const RawArray stored(file(), placement().offsets[Part::spectra],
                          Box::whole({spectra, axis.length}), parts_ * size_of<float>);
    Index bytes = 0;
    for (Index first = 0, count = 0; first < axis.length; first += count) {
      count = std::min(csv_values_at_once / spectra, axis.length - first);
      std::vector<float> values(spectra * count * parts_);
      stored.read({{0, first}, {spectra, count}}, values.data());
      std::string text;
      for (Index bin = 0; bin < count; ++bin) {
        text += fmt::to_string(axis.computed(first + bin));
        for (Index column = 0; column < spectra * parts_; ++column) {
          const float value = values[(column / parts_ * count + bin) * parts_ + column % parts_];
          text += std::isnan(value) ? ",nan" : fmt::format(",{}", value);
        }
        text += '\n';
      }
      lines.write(bytes, text.data(), std::ssize(text));
      bytes += std::ssize(text);
    }
    return bytes;
  }

  Shape pixels_;
  Index parts_;
};

}  // namespace

std::unique_ptr<Output> make_csv_output(const std::filesystem::path& target,
                                        OutputContents contents) {
  return std::make_unique<CsvOutput>(target, std::move(contents));
}

}  // namespace centerburst
