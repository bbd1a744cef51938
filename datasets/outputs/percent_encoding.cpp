#include "datasets/outputs/percent_encoding.hpp"

#include <fmt/core.h>

#include <charconv>

namespace centerburst {
namespace {

constexpr Index escape_letters = 3;

}  // namespace

std::string percent_encoded(std::string_view text, std::string_view reserved, Index width) {
  std::string lines;
  Index column = 0;
  for (Index at = 0; at < std::ssize(text); ++at) {
    if (column + escape_letters > width) {
      lines += '\n';
      column = 0;
    }
    const char letter = text[at];
    const auto code = static_cast<unsigned char>(letter);
    const bool would_end_line = at + 1 == std::ssize(text) || column + 1 + escape_letters > width;
    const bool is_plain = code >= ' ' && code < 0x7f && letter != '%' &&
                          reserved.find(letter) == std::string_view::npos &&
                          !(column == 0 && (letter == ' ' || letter == ';')) &&
                          !(would_end_line && letter == ' ');
    lines += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", code);
    column += is_plain ? 1 : escape_letters;
  }
  return lines;
}

std::string percent_decoded(std::string_view lines) {
  std::string text;
  for (Index at = 0; at < std::ssize(lines); ++at) {
    if (lines[at] == '%') {
      const std::string_view digits = lines.substr(at + 1, escape_letters - 1);
      unsigned char code = 0;
      std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
      text += static_cast<char>(code);
      at += std::ssize(digits);
    } else if (lines[at] != '\n') {
      text += lines[at];
    }
  }
  return text;
}

}  // namespace centerburst
