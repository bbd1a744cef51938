#include "datasets/outputs/mat_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <type_traits>

#include "datasets/file.hpp"
#include "datasets/outputs/percent_encoding.hpp"

namespace centerburst::mat {
namespace {

enum class ElementType : std::uint32_t {
  int8 = 1,
  int32 = 5,
  uint32 = 6,
  float32 = 7,
  float64 = 9,
  array = 14,
  utf8 = 16
};

enum class ArrayClass : std::uint32_t { structure = 2, text = 4, float64 = 6, float32 = 7 };

struct Tag {
  ElementType type;
  std::uint32_t bytes;

  /// A small element has its size in the upper half of the type, and its bytes in place of that.
  [[nodiscard]] bool is_small() const { return static_cast<std::uint32_t>(type) >> 16 != 0; }
};

constexpr Index header_bytes = 128;
constexpr Index alignment = 8;

std::string tag(ElementType type, Index bytes) {
  return std::string(bytes_of(Tag{type, static_cast<std::uint32_t>(bytes)}));
}

std::string element(ElementType type, std::string_view bytes) {
  std::string whole = tag(type, std::ssize(bytes)).append(bytes);
  whole.resize(padded(std::ssize(whole)));
  return whole;
}

std::string array_description(ArrayClass kind, std::string_view name, Index rows, Index columns) {
  const std::array<std::uint32_t, 2> flags{static_cast<std::uint32_t>(kind), 0};
  const std::array shape{static_cast<std::int32_t>(rows), static_cast<std::int32_t>(columns)};
  return element(ElementType::uint32, bytes_of(flags)) +
         element(ElementType::int32, bytes_of(shape)) + element(ElementType::int8, name);
}

/// Readers count letters beyond ASCII in different ways, so there are none.
std::string text_array(std::string_view text) {
  const std::string ascii = percent_encoded(text, "");
  return element(ElementType::array, array_description(ArrayClass::text, "", 1, std::ssize(ascii)) +
                                         element(ElementType::utf8, ascii));
}

}  // namespace

Index padded(Index bytes) { return round_up(bytes, alignment); }

std::string header(std::string_view remark) {
  constexpr std::uint16_t format_version = 0x0100;
  constexpr std::uint16_t byte_order_mark = 'M' << 8 | 'I';
  return fmt::format("{:124}{}{}", std::string(signature).append(remark), bytes_of(format_version),
                     bytes_of(byte_order_mark));
}

template <class T>
std::string matrix_opening(std::string_view name, Index rows, Index columns) {
  constexpr bool is_single = std::is_same_v<T, float>;
  const Index bytes = rows * columns * size_of<T>;
  const std::string inner = array_description(is_single ? ArrayClass::float32 : ArrayClass::float64,
                                              name, rows, columns) +
                            tag(is_single ? ElementType::float32 : ElementType::float64, bytes);
  return tag(ElementType::array, std::ssize(inner) + padded(bytes)) + inner;
}

template std::string matrix_opening<float>(std::string_view, Index, Index);
template std::string matrix_opening<double>(std::string_view, Index, Index);

std::string structure(std::string_view name, const std::vector<TextRecord>& fields) {
  constexpr std::uint32_t name_bytes = 32;
  // Readers expect that number as a small element.
  const std::array<std::uint32_t, 2> small{4 << 16 | static_cast<std::uint32_t>(ElementType::int32),
                                           name_bytes};
  std::string names;
  std::string texts;
  for (const TextRecord& field : fields) {
    names.append(field.name).append(name_bytes - field.name.size(), '\0');
    texts += text_array(field.text);
  }
  return element(ElementType::array,
                 array_description(ArrayClass::structure, name, 1, 1).append(bytes_of(small)) +
                     element(ElementType::int8, names) + texts);
}

std::string read_last_text(const std::filesystem::path& path) {
  const File file(path, O_RDONLY, ErrorKind::output);
  const Index size = file.size();
  for (Index at = header_bytes; at + size_of<Tag> <= size;) {
    Tag next{};
    file.read(at, &next, size_of<Tag>);
    at += size_of<Tag>;
    const Index end = next.is_small() ? at : at + padded(next.bytes);
    if (end == size && next.type == ElementType::utf8) {
      std::string text(next.bytes, '\0');
      file.read(at, text.data(), std::ssize(text));
      return percent_decoded(text);
    }
    // Only an array that ends with the file is entered.
    if (end != size || next.type != ElementType::array) at = end;
  }
  return "";
}

}  // namespace centerburst::mat
