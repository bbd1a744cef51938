#include "datasets/formats/text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/utf8.hpp"

namespace centerburst::formats {
namespace {

struct Control {
  unsigned code;
  std::size_t bytes;
};

/// Beside ASCII's controls there are Latin-1's, two line breaks of Unicode, and two non-characters.
std::optional<Control> leading_control(std::string_view text) {
  const auto byte = [&](std::size_t i) -> unsigned {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0;
  };
  if (byte(0) < ' ' || byte(0) == 0x7f) return Control{byte(0), 1};
  if (byte(0) == 0xc2 && byte(1) >= 0x80 && byte(1) < 0xa0) return Control{byte(1), 2};
  if (text.starts_with("\u2028")) return Control{0x2028, 3};
  if (text.starts_with("\u2029")) return Control{0x2029, 3};
  if (text.starts_with("\xef\xbf\xbe")) return Control{0xfffe, 3};
  if (text.starts_with("\xef\xbf\xbf")) return Control{0xffff, 3};
  return std::nullopt;
}

}  // namespace

std::string to_utf8(std::string_view text) { return as_utf8(text.substr(0, text.find('\0'))); }

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  while (!text.empty()) {
    const auto control = leading_control(text);
    if (text.front() == '"' || text.front() == '\\') result += '\\';
    result += control ? fmt::format("\\u{:04x}", control->code) : std::string(1, text.front());
    text.remove_prefix(control ? control->bytes : 1);
  }
  return result + '"';
}

std::string printable(std::string_view text) {
  const std::string plain = to_utf8(text);
  const std::string quoted = in_quotes(plain);
  return quoted.size() == plain.size() + 2 ? plain : quoted;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const auto piece = trimmed(text.substr(0, end)); !piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

}  // namespace centerburst::formats
