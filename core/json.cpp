#include "core/json.hpp"

#include <fmt/format.h>

#include <cmath>

namespace centerburst {

Json::Json(double value) : text_(std::isfinite(value) ? fmt::to_string(value) : "null") {}

Json::Json(std::string_view value) : text_("\"") {
  for (const char letter : value) {
    if (letter == '"' || letter == '\\') text_ += '\\';
    if (static_cast<unsigned char>(letter) < ' ') {
      text_ += fmt::format("\\u{:04x}", static_cast<int>(letter));
    } else {
      text_ += letter;
    }
  }
  text_ += '"';
}

Json Json::object(const std::vector<Member>& members) {
  std::vector<std::string> parts;
  parts.reserve(members.size());
  for (const auto& [name, value] : members) parts.push_back(Json(name).text_ + ": " + value.text_);
  Json json;
  json.text_ = fmt::format("{{{}}}", fmt::join(parts, ", "));
  return json;
}

Json Json::array(const std::vector<Json>& items) {
  std::vector<std::string_view> parts;
  parts.reserve(items.size());
  for (const Json& item : items) parts.emplace_back(item.text_);
  Json json;
  json.text_ = fmt::format("[{}]", fmt::join(parts, ", "));
  return json;
}

}  // namespace centerburst
