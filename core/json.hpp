#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

namespace centerburst {

/// A string as JSON and YAML write it. It keeps the bytes, as a file's name needs.
std::string with_quotes(std::string_view text);

/// JSON text, built from the inside out. It is UTF-8, whatever its strings were.
class Json {
 public:
  struct Member;

  // Implicit, so that an object reads as a list of names and values.
  Json() : text_("null") {}
  template <std::integral T>
  Json(T value) : text_(std::to_string(value)) {}
  Json(bool value) : text_(value ? "true" : "false") {}
  Json(double value);
  Json(std::string_view value);
  Json(const std::string& value) : Json(std::string_view(value)) {}
  Json(const char* value) : Json(std::string_view(value)) {}

  /// Takes what `text` has given.
  static Json from_text(std::string text);
  static Json object(const std::vector<Member>& members);
  static Json array(const std::vector<Json>& items);
  template <class Range>
  static Json array_of(const Range& items) {
    return array(std::vector<Json>(items.begin(), items.end()));
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

struct Json::Member {
  std::string_view name;
  Json value;
};

}  // namespace centerburst
