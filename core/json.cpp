#include "core/json.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/utf8.hpp"

namespace centerburst {

Json::Json(double value) : text_(std::isfinite(value) ? fmt::to_string(value) : "null") {}

std::string with_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    if (static_cast<unsigned char>(letter) < ' ') {
      result += fmt::format("\\u{:04x}", static_cast<int>(letter));
    } else {
      result += letter;
    }
  }
  return result + '"';
}

Json::Json(std::string_view value) : text_(with_quotes(as_utf8(value))) {}

Json Json::from_text(std::string text) {
  Json json;
  json.text_ = std::move(text);
  return json;
}

Json Json::object(const std::vector<Member>& members) {
  std::vector<std::string> parts;
  parts.reserve(members.size());
  for (const auto& [name, value] : members) parts.push_back(Json(name).text_ + ": " + value.text_);
  return from_text(fmt::format("{{{}}}", fmt::join(parts, ", ")));
}

Json Json::array(const std::vector<Json>& items) {
  std::vector<std::string_view> parts;
  parts.reserve(items.size());
  for (const Json& item : items) parts.emplace_back(item.text_);
  return from_text(fmt::format("[{}]", fmt::join(parts, ", ")));
}

}  // namespace centerburst
