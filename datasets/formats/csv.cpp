// Text with a column for each channel, as oscilloscopes save it: any header, then a row a sample.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>

#include "datasets/formats/channel.hpp"
#include "datasets/formats/formats.hpp"
#include "datasets/formats/input_file.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst::formats {
namespace {

/// The first of these in a row parts its columns, since commas and blanks may lie within a cell.
constexpr std::string_view column_separators = ";\t, ";

using Cells = std::vector<std::string_view>;

/// Up to one more than a table may have. Empty ones at the end do not count.
Cells cells_of(std::string_view row, char separator) {
  Cells cells;
  while (!trimmed(row).empty() && std::ssize(cells) <= most_channels) {
    if (separator == ' ') row = trimmed(row);
    const std::size_t end = std::min(row.find(separator), row.size());
    const std::string_view cell = trimmed(row.substr(0, end));
    const bool is_quoted = cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
    cells.push_back(is_quoted ? cell.substr(1, cell.size() - 2) : cell);
    row.remove_prefix(std::min(end + 1, row.size()));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// With a decimal point or a decimal comma.
std::optional<double> number_in(std::string_view cell) {
  if (const auto number = parse_number<double>(cell)) return number;
  std::string with_point(cell);
  std::ranges::replace(with_point, ',', '.');
  return parse_number<double>(with_point);
}

/// Where a row has its numbers.
struct RowLayout {
  char separator = ' ';
  /// Some oscilloscopes put their settings beside the first rows, before an empty cell.
  Index first = 0;
  Index count = 0;

  bool operator==(const RowLayout&) const = default;
};

/// Its count is 0 if the row is not one of numbers.
RowLayout layout_of(std::string_view row) {
  const auto found = std::ranges::find_first_of(column_separators, trimmed(row));
  const char separator = found != column_separators.end() ? *found : ' ';
  const Cells cells = cells_of(row, separator);
  const Index count = std::find_if_not(cells.rbegin(), cells.rend(), number_in) - cells.rbegin();
  const Index first = std::ssize(cells) - count;
  const bool is_beside_settings = first >= 3 && cells[first - 1].empty();
  return {separator, first, first == 0 || is_beside_settings ? count : 0};
}

/// Numbers and units name columns only where nothing else does.
bool is_word(std::string_view cell) { return !number_in(cell) && !cell.starts_with('('); }

class CsvFile {
 public:
  /// Reads up to the first whole row of numbers.
  explicit CsvFile(const std::filesystem::path& path) : file_(path), text_(path) {
    find_layout();
    text_.clear();
    text_.seekg(0);
    line_ = 0;
    while (next_row() && layout_of(row_) != layout_)
      header_.push_back(row_.substr(row_.starts_with('#') ? 1 : 0));
    name_columns();
  }

  [[nodiscard]] const std::vector<std::string>& datasets() const { return datasets_; }

  [[nodiscard]] Index find_column(const std::optional<std::string>& dataset,
                                  const CubeKeys& keys) const {
    if (!dataset && datasets_.size() == 1) return 0;
    const std::string wanted = std::filesystem::path("/") / dataset.value_or("");
    for (Index column = 0; column < std::ssize(datasets_); ++column) {
      if (wanted == datasets_[column] || wanted == channel_dataset(column)) return column;
    }
    for (const std::string& line : header_) {
      const Cells names = names_in(line);
      const auto found = std::ranges::find(names, std::string_view(wanted).substr(1));
      if (dataset && found != names.end()) return found - names.begin();
    }
    const bool may_be_one = layout_ == RowLayout{',', 0, 2} && datasets_[0] == channel_dataset(0);
    file_.reject("has {}. Set {} to one of these: {}.{}",
                 dataset ? "no column " + *dataset : "several columns", keys.dataset,
                 fmt::join(datasets_, ", "),
                 may_be_one ? " If its commas are decimal ones, save it with points." : "");
  }

  [[nodiscard]] std::vector<double> read_column(Index column) && {
    std::vector<double> samples;
    do {
      if (row_.starts_with('#')) continue;
      const Cells cells = cells_of(row_, layout_.separator);
      const auto sample = std::ssize(cells) == layout_.first + layout_.count
                              ? number_in(cells[layout_.first + column])
                              : std::nullopt;
      if (sample) {
        samples.push_back(std::abs(*sample) < overload_mark ? *sample : NAN);
      } else {
        const std::string row = row_;
        const Index line = line_;
        if (has_only_times_left()) break;
        file_.reject("has {} in line {}, in place of {} numbers. Mend that line, or save it again.",
                     in_quotes(to_utf8(trimmed(row).substr(0, 60))), line, layout_.count);
      }
    } while (next_row());
    return samples;
  }

 private:
  static constexpr Index most_header_lines = 1000;
  /// Instruments write 9.9e37 for a reading beyond their range.
  static constexpr double overload_mark = 9e37;

  /// The commonest among the first rows of numbers. Those with a time alone do not count.
  void find_layout() {
    constexpr Index compared_rows = 200;
    std::vector<RowLayout> layouts;
    std::optional<RowLayout> of_lone_cells;
    for (Index others = 0;
         others < most_header_lines && std::ssize(layouts) < compared_rows && next_row();) {
      const RowLayout layout = layout_of(row_);
      if (layout.count == 1 && has_separator()) {
        of_lone_cells = layout;
      } else if (layout.count > 0) {
        layouts.push_back(layout);
        continue;
      }
      ++others;
    }
    if (layouts.empty() && of_lone_cells) layouts.push_back(*of_lone_cells);
    if (layouts.empty()) {
      file_.reject(
          "has no row of numbers in its first {} lines. Save it as ASCII or UTF-8, with a column "
          "for each channel.",
          line_);
    }
    layout_ = std::ranges::max(
        layouts, {}, [&](const RowLayout& layout) { return std::ranges::count(layouts, layout); });
    if (layout_.count > most_channels) {
      file_.reject(
          "has over {} columns. Save a column for each channel, and a row for each sample.",
          most_channels);
    }
  }

  [[nodiscard]] bool has_separator() const {
    return row_.find_first_of(";\t,") != std::string::npos;
  }

  /// Whether this row and all later ones have a first cell and then empty ones.
  bool has_only_times_left() {
    do {
      if (layout_.count == 1 || cells_of(row_, layout_.separator).size() > 1 || !has_separator())
        return false;
    } while (next_row());
    return true;
  }

  /// None unless the line has another for each column.
  [[nodiscard]] Cells names_in(std::string_view line) const {
    Cells cells = cells_of(line, layout_.separator);
    if (layout_.first > 0 || std::ssize(cells) < layout_.count) return {};
    // Between blanks, further cells may be further words of a name.
    if (layout_.separator == ' ' && std::ssize(cells) > layout_.count) return {};
    cells.resize(layout_.count);
    return std::set(cells.begin(), cells.end()).size() == cells.size() ? cells : Cells();
  }

  /// Passes over empty lines.
  bool next_row() {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    while (std::getline(text_, row_)) {
      if (++line_ == 1 && row_.starts_with(byte_order_mark)) row_.erase(0, byte_order_mark.size());
      if (trimmed(row_).find_first_not_of(column_separators) != std::string::npos) return true;
    }
    if (text_.bad()) file_.reject("cannot be read past line {}. Copy it again.", line_);
    return false;
  }

  /// By the last line that has words for them, or else anything.
  void name_columns() {
    Cells names(layout_.count);
    bool are_words = false;
    for (const std::string& line : header_) {
      const Cells cells = names_in(line);
      const bool has_words = std::ranges::all_of(cells, is_word);
      if (!cells.empty() && (has_words || !are_words)) names = cells, are_words = has_words;
    }
    for (Index column = 0; column < layout_.count; ++column) {
      datasets_.push_back(names[column].empty() ? channel_dataset(column)
                                                : "/" + printable(names[column].substr(0, 60)));
    }
  }

  InputFile file_;
  std::ifstream text_;
  std::string row_;
  Index line_ = 0;
  RowLayout layout_;
  std::vector<std::string> header_;
  std::vector<std::string> datasets_;
};

}  // namespace

std::vector<std::string> list_csv_columns(const std::filesystem::path& path) {
  return CsvFile(path).datasets();
}

std::unique_ptr<CubeReader> open_csv(const std::filesystem::path& path,
                                     const std::optional<std::string>& dataset,
                                     const CubeKeys& keys) {
  CsvFile file(path);
  const Index column = file.find_column(dataset, keys);
  CubeInfo info{};
  info.dataset = file.datasets()[column];
  info.files = {path};
  return hold_channel(std::move(file).read_column(column), std::move(info), "CSV");
}

}  // namespace centerburst::formats
