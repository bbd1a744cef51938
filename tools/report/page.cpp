#include "tools/report/page.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstdint>
#include <utility>

namespace centerburst::report {
namespace {

static_assert(std::endian::native == std::endian::little, "browsers read the arrays so");

constexpr std::string_view data_mark = "<!-- data -->\n";
constexpr std::size_t most_page_bytes = 10'000'000;

void append_base64(std::span<const std::byte> bytes, std::string& text) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::size_t count = std::min<std::size_t>(bytes.size() - first, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < count; ++i)
      bits |= std::to_integer<std::uint32_t>(bytes[first + i]) << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i)
      text += i <= count ? digits[(bits >> (18 - 6 * i)) % 64] : '=';
  }
}

/// Without a `<` nothing can end the element. Bytes beyond ASCII need not be valid UTF-8, so they
/// go one by one, and data.js decodes them.
void append_inert(std::string_view json, std::string& text) {
  for (const char letter : json) {
    const auto byte = static_cast<unsigned char>(letter);
    if (letter == '<' || byte > '~') {
      text += fmt::format("\\u{:04x}", byte);
    } else {
      text += letter;
    }
  }
}

}  // namespace

Page::Page() {
  // Growing would hold the text twice.
  text_.reserve(most_page_bytes);
  text_ += page_template.substr(0, page_template.find(data_mark));
}

Json Page::add_bytes(std::span<const std::byte> bytes) {
  const std::string name = fmt::format("array-{}", arrays_++);
  text_ += fmt::format(R"(<script type="text/plain" id="{}">)", name);
  append_base64(bytes, text_);
  text_ += "</script>\n";
  return name;
}

std::string Page::finish(const Json& description) && {
  text_ += R"(<script type="application/json" id="description">)";
  append_inert(description.text(), text_);
  text_ += "</script>\n";
  text_ += page_template.substr(page_template.find(data_mark) + data_mark.size());
  return std::move(text_);
}

}  // namespace centerburst::report
