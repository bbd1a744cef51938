#pragma once

// Text as instruments and their software write it.

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace centerburst::formats {

/// Up to the first zero byte. What is not UTF-8 is taken for Latin-1.
std::string to_utf8(std::string_view text);

std::string_view trimmed(std::string_view text);

/// Nothing unless all of `text`, but for blanks around it, is a number.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace centerburst::formats
