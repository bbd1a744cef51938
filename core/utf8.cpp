#include "core/utf8.hpp"

#include <array>
#include <bit>

namespace centerburst {
namespace {

bool is_utf8(std::string_view text) {
  constexpr std::array<char32_t, 5> first_of_length{0, 0, 0x80, 0x800, 0x10000};
  for (std::size_t i = 0; i < text.size();) {
    const auto lead = static_cast<unsigned char>(text[i++]);
    const int length = std::countl_one(lead);
    if (length == 0) continue;
    if (length == 1 || length > 4) return false;
    char32_t code = lead & (0x7f >> length);
    for (int read = 1; read < length; ++read) {
      if (i == text.size() || (text[i] & 0xc0) != 0x80) return false;
      code = code << 6 | (text[i++] & 0x3f);
    }
    const bool is_surrogate = code >= 0xd800 && code < 0xe000;
    if (code < first_of_length[length] || code > 0x10ffff || is_surrogate) return false;
  }
  return true;
}

}  // namespace

std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string converted;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code >= 0x80) converted += static_cast<char>(0xc0 | code >> 6);
    converted += static_cast<char>(code & (code >= 0x80 ? 0xbf : 0x7f));
  }
  return converted;
}

}  // namespace centerburst
