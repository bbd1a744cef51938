// A MAT-file as Quasar reads it. Its reader goes by shapes: the largest matrix is the spectra, a
// row of their length is their axis, and each column of their number tells something about them.
// Shapes coincide for one spectrum or one bin, and then the order of the names decides. So `axis`
// is the first in the alphabet, and `spectra` the last.

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "core/error.hpp"
#include "datasets/formats/transpose.hpp"
#include "datasets/outputs/appender.hpp"
#include "datasets/outputs/map_columns.hpp"
#include "datasets/outputs/mat_file.hpp"
#include "datasets/outputs/output.hpp"

namespace centerburst {
namespace {

constexpr std::string_view quasar_remark = "written by centerburst, over the ";
constexpr Index quasar_bins_at_once = 512;
constexpr Index quasar_values_at_once = 256 * kibibyte;

class QuasarOutput final : public Output {
 public:
  QuasarOutput(const std::filesystem::path& target, OutputContents given)
      : Output(target, std::move(given)),
        rows_(volume(contents().result_pixels())),
        bins_(contents().values.length) {
    if (contents().is_complex) {
      fail(ErrorKind::config,
           "Quasar takes real values, and this run gives complex ones. Add phase_correction, or "
           "end output.path in .h5.");
    }
    const Index bytes = std::max(spectra_bytes(), std::max(rows_, bins_) * size_of<double>);
    if (bytes > mat::most_matrix_bytes) {
      fail(ErrorKind::config,
           "a file for Quasar holds under 4 GiB of spectra, and this run gives {:.2f} GiB. Add "
           "crop or binning, or end output.path in .h5.",
           static_cast<double>(bytes) / static_cast<double>(kibibyte * mebibyte));
    }
  }

  [[nodiscard]] std::optional<std::string> earlier_fingerprint() const override {
    if (!earlier_opens_with("")) return std::nullopt;
    return mat::read_last_text(target());
  }

  [[nodiscard]] bool earlier_has_spectra() const override { return earlier_opens_with("wave"); }

  void publish(const Provenance& provenance) override {
    const std::string start = opening();
    transpose_spectra(std::ssize(start));
    Appender rest(file(), mat::padded(std::ssize(start) + spectra_bytes()));
    append_flags(rest);
    rest.flush();
    // All that is needed of the parts now lies before them.
    file().resize(room_before_parts());
    append_axis(rest);
    append_positions(rest);
    rest.append(mat::structure("provenance", records(provenance)));
    rest.flush();
    // The header comes last, so that no reader opens what a killed run leaves.
    file().write(0, start.data(), std::ssize(start));
    claim().commit();
  }

 private:
  /// The spectra come pixel by pixel and must lie bin by bin, so the file has room for both.
  Placement place_parts() override { return place_parts_from(room_before_parts()); }

  [[nodiscard]] Index room_before_parts() const {
    return std::ssize(opening()) + mat::padded(spectra_bytes()) + std::ssize(flags_opening()) +
           rows_ * size_of<double>;
  }

  [[nodiscard]] Index spectra_bytes() const { return rows_ * bins_ * size_of<float>; }

  [[nodiscard]] std::string opening() const {
    return mat::header(std::string(quasar_remark) + contents().values.path.substr(1)) +
           mat::matrix_opening<float>("spectra", rows_, bins_);
  }

  [[nodiscard]] std::string flags_opening() const {
    return mat::matrix_opening<double>("flags", rows_, 1);
  }

  [[nodiscard]] bool earlier_opens_with(std::string_view axis_name) const {
    const std::string ours = fmt::format("{}{}{}", mat::signature, quasar_remark, axis_name);
    return read_opening(target(), std::ssize(ours)) == ours;
  }

  void transpose_spectra(Index offset) const {
    const RawArray by_pixel(file(), placement().offsets[Part::spectra], Box::whole({rows_, bins_}),
                            size_of<float>);
    const RawArray by_bin(file(), offset, Box::whole({bins_, rows_}), size_of<float>);
    const Index bins_at_once = std::min(bins_, quasar_bins_at_once);
    const Index rows_at_once = std::min(rows_, quasar_values_at_once / bins_at_once);
    std::vector<std::byte> block(rows_at_once * bins_at_once * size_of<float>);
    std::vector<std::byte> turned(block.size());
    for (Index bin = 0; bin < bins_; bin += bins_at_once) {
      const Index bins = std::min(bins_at_once, bins_ - bin);
      for (Index row = 0; row < rows_; row += rows_at_once) {
        const Index rows = std::min(rows_at_once, rows_ - row);
        by_pixel.read({{row, bin}, {rows, bins}}, block.data());
        formats::transpose({block.data(), bins}, {turned.data(), rows}, rows, bins, size_of<float>);
        by_bin.write({{bin, row}, {bins, rows}}, turned.data());
      }
    }
  }

  void append_flags(Appender& variables) const {
    const RawArray stored(file(), placement().offsets[Part::flags], Box::whole({rows_}),
                          size_of<std::uint32_t>);
    variables.append(flags_opening());
    for (Index row = 0; row < rows_; row += quasar_values_at_once) {
      std::vector<std::uint32_t> flags(std::min(quasar_values_at_once, rows_ - row));
      stored.read({{row}, {std::ssize(flags)}}, flags.data());
      for (const double value : flags) variables.append(mat::bytes_of(value));
    }
  }

  void append_axis(Appender& variables) const {
    variables.append(mat::matrix_opening<double>("axis", 1, bins_));
    for (Index bin = 0; bin < bins_; ++bin)
      variables.append(mat::bytes_of(contents().values.computed(bin)));
  }

  void append_positions(Appender& variables) const {
    for (const MapColumn& column : map_columns(contents())) {
      variables.append(mat::matrix_opening<double>(column.name, rows_, 1));
      column.for_each_position(contents(),
                               [&](double position) { variables.append(mat::bytes_of(position)); });
    }
  }

  [[nodiscard]] std::vector<TextRecord> records(const Provenance& provenance) const {
    const OutputContents& all = contents();
    const std::vector<MapColumn> columns = map_columns(all);
    std::vector<Json::Member> axes;
    for (const auto& [name, axis] : columns) {
      if (!axis) continue;
      std::vector<Attribute> about = all.pixel_axes[*axis].attributes;
      about.push_back({"name", all.pixel_axes[*axis].name});
      axes.push_back({name, attributes_as_json(about)});
    }
    std::vector<TextRecord> texts{{"quantity", all.quantity},
                                  {"units", all.units.empty() ? "1" : all.units},
                                  {"axis_units", all.axis_unit()},
                                  {"map_axes", Json::object(axes).text()}};
    std::ranges::move(provenance_records(all, provenance), std::back_inserter(texts));
    return texts;
  }

  Index rows_;
  Index bins_;
};

}  // namespace

std::unique_ptr<Output> make_quasar_output(const std::filesystem::path& target,
                                           OutputContents contents) {
  return std::make_unique<QuasarOutput>(target, std::move(contents));
}

}  // namespace centerburst
