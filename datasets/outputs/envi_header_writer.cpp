#include "datasets/outputs/envi_header_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/names.hpp"
#include "core/overloaded.hpp"
#include "datasets/outputs/percent_encoding.hpp"

namespace centerburst {
namespace {

/// GDAL stops at a line of 10,000 letters. This leaves room for the longest key.
constexpr Index envi_value_width = 9000;
/// It also stops at a field of 10 MiB.
constexpr Index most_envi_list_bytes = 8 * mebibyte;

/// GDAL leaves out a field with a second `=`, and takes a `:` in a key for the first.
constexpr std::string_view reserved_in_key = "{}=:;";
constexpr std::string_view reserved_in_text = "{}=";
constexpr std::string_view reserved_in_list = "{}=,";

std::string envi_item(const std::string& text) {
  return percent_encoded(text, reserved_in_list, envi_value_width);
}

std::string envi_item(const auto& number) { return fmt::to_string(number); }

}  // namespace

EnviHeaderWriter::EnviHeaderWriter(const File& file) : text_(file) { text_.append("ENVI\n"); }

void EnviHeaderWriter::begin_field(const std::string& key) {
  const auto as_compared = [](std::string name) {
    std::ranges::replace(name, ' ', '_');
    return canonical_name(name);
  };
  std::string unique = key;
  for (Index number = 2; !keys_.insert(as_compared(unique)).second; ++number)
    unique = fmt::format("{} {}", key, number);
  text_.append(unique + " = ");
}

void EnviHeaderWriter::add(const std::string& key, std::string_view value) {
  begin_field(key);
  text_.append(value);
  text_.append("\n");
}

void EnviHeaderWriter::add_text(const std::string& key, std::string_view text) {
  const std::string lines = percent_encoded(text, reserved_in_text, envi_value_width);
  // Only a list can take several lines.
  add(key,
      lines.find('\n') == std::string::npos ? lines : "{" + envi_item(std::string(text)) + "}");
}

void EnviHeaderWriter::add_georeference(const std::string& key, std::string text) {
  // An escape before a number would make it 0.
  std::ranges::replace_if(
      text, [](char letter) { return letter == '\n' || letter == '\r' || letter == '\t'; }, ' ');
  add(key, "{" + percent_encoded(text, "{}", envi_value_width) + "}");
}

void EnviHeaderWriter::add_list(const std::string& key, const Coordinates& items) {
  Index field_bytes = 0;
  Index line_bytes = 0;
  const auto add_item = [&](const std::string& item) {
    if (field_bytes > most_envi_list_bytes) {
      text_.append("}\n");
      field_bytes = line_bytes = 0;
    }
    const bool is_first = field_bytes == 0;
    const bool fits = line_bytes + std::ssize(item) <= envi_value_width;
    if (is_first) begin_field(key);
    const std::string piece = (is_first ? "{" : fits ? ", " : ",\n ") + item;
    text_.append(piece);
    field_bytes += std::ssize(piece);
    line_bytes = (fits ? line_bytes : 0) + std::ssize(piece);
  };
  items.for_each_piece([&](Index /*first*/, const Coordinates::List& piece) {
    std::visit(
        [&](const auto& values) {
          for (const auto& value : values) add_item(envi_item(value));
        },
        piece);
  });
  if (field_bytes > 0) text_.append("}\n");
}

void EnviHeaderWriter::add_attribute(const Attribute& attribute) {
  const std::string key = percent_encoded("input " + attribute.name, reserved_in_key);
  std::visit(Overloaded{[&](const std::string& text) { add_text(key, text); },
                        [&]<class T>(const std::vector<T>& list) { add_list(key, list); },
                        [&](auto number) { add(key, fmt::to_string(number)); }},
             attribute.value);
}

}  // namespace centerburst
