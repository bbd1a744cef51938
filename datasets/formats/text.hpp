#pragma once

// Text as instruments and their software write it.

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace centerburst::formats {

/// Up to the first zero byte. What is not UTF-8 is taken for Latin-1.
std::string to_utf8(std::string_view text);

/// In double quotes, with escapes for all that could end a line or command a terminal. It is a
/// string in YAML, and is safe in a comment or a message.
std::string in_quotes(std::string_view text);
/// As it is if nothing in it needs an escape, and else in quotes.
std::string printable(std::string_view text);

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
/// The trimmed pieces between any of the `separators`, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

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
