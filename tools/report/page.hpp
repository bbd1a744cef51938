#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/index.hpp"
#include "core/json.hpp"

namespace centerburst::report {

/// page.html with its style and scripts. The build makes it.
extern const std::string_view page_template;

/// The template, filled with arrays and with the JSON that describes them.
class Page {
 public:
  Page();

  /// Returns the name by which the scripts find the array.
  template <class T>
  Json add(const std::vector<T>& values) {
    return add_bytes(std::as_bytes(std::span(values)));
  }
  [[nodiscard]] std::string finish(const Json& description) &&;

 private:
  Json add_bytes(std::span<const std::byte> bytes);

  std::string text_;
  Index arrays_ = 0;
};

}  // namespace centerburst::report
