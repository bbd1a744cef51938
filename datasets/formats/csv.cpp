// Text with a column for each channel, as oscilloscopes save it: any header, then a row a sample.

#include <fmt/format.h>

#include <algorithm>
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

/// Up to one more than a table may have. A row may end with a separator.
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
  return cells;
}

/// With a decimal point or a decimal comma.
std::optional<double> number_in(std::string_view cell) {
  if (const auto number = parse_number<double>(cell)) return number;
  std::string with_point(cell);
  std::ranges::replace(with_point, ',', '.');
  return parse_number<double>(with_point);
}

class CsvFile {
 public:
  /// Reads up to the first row of numbers.
  explicit CsvFile(const std::filesystem::path& path) : file_(path), text_(path) {
    std::vector<std::string> header;
    while (std::ssize(header) < most_header_lines && next_row()) {
      const auto found = std::ranges::find_first_of(column_separators, trimmed(row_));
      separator_ = found != column_separators.end() ? *found : ' ';
      const Cells cells = cells_of(row_, separator_);
      if (std::ranges::all_of(cells, [](auto cell) { return number_in(cell).has_value(); })) {
        name_columns(std::ssize(cells), header);
        return;
      }
      header.push_back(row_.substr(row_.starts_with('#') ? 1 : 0));
    }
    file_.reject(
        "has no row of numbers in its first {} lines. Save it as ASCII or UTF-8, with a column for "
        "each channel.",
        line_);
  }

  [[nodiscard]] const std::vector<std::string>& datasets() const { return datasets_; }

  [[nodiscard]] Index find_column(const std::optional<std::string>& dataset,
                                  const CubeKeys& keys) const {
    if (!dataset && datasets_.size() == 1) return 0;
    const std::string wanted = std::filesystem::path("/") / dataset.value_or("");
    for (Index column = 0; column < std::ssize(datasets_); ++column) {
      if (wanted == datasets_[column] || wanted == channel_dataset(column)) return column;
    }
    file_.reject("has {}. Set {} to one of these: {}.",
                 dataset ? "no column " + *dataset : "several columns", keys.dataset,
                 fmt::join(datasets_, ", "));
  }

  [[nodiscard]] std::vector<double> read_column(Index column) && {
    std::vector<double> samples;
    do {
      if (row_.starts_with('#')) continue;
      const Cells cells = cells_of(row_, separator_);
      const auto sample =
          cells.size() == datasets_.size() ? number_in(cells[column]) : std::nullopt;
      if (!sample) {
        file_.reject("has {} in line {}, in place of {} numbers. Mend that line, or save it again.",
                     in_quotes(to_utf8(trimmed(row_).substr(0, 60))), line_, datasets_.size());
      }
      samples.push_back(sample.value_or(0));
    } while (next_row());
    return samples;
  }

 private:
  static constexpr Index most_header_lines = 1000;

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

  /// By the last line that has another word for each, which a line of units seldom has.
  void name_columns(Index count, const std::vector<std::string>& header) {
    if (count > most_channels) {
      file_.reject(
          "has over {} columns. Save a column for each channel, and a row for each sample.",
          most_channels);
    }
    Cells names(count);
    for (const std::string& line : header) {
      const Cells cells = cells_of(line, separator_);
      if (std::ssize(cells) == count && std::ssize(std::set(cells.begin(), cells.end())) == count)
        names = cells;
    }
    for (Index column = 0; column < count; ++column) {
      datasets_.push_back(names[column].empty() ? channel_dataset(column)
                                                : "/" + printable(names[column].substr(0, 60)));
    }
  }

  InputFile file_;
  std::ifstream text_;
  std::string row_;
  Index line_ = 0;
  char separator_ = ' ';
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
