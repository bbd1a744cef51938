// NumPy's .npy: a signature, a version, the length of a Python dictionary, that, and the array.

#include <algorithm>
#include <numeric>

#include "core/limits.hpp"
#include "datasets/formats/encoding.hpp"
#include "datasets/formats/formats.hpp"
#include "datasets/formats/frame_stack.hpp"
#include "datasets/formats/input_file.hpp"
#include "datasets/formats/raw_cube.hpp"
#include "datasets/formats/samples.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst::formats {
namespace {

constexpr Index most_dictionary_bytes = mebibyte;

/// The dictionary from the start of the key's value on.
std::string_view value_of(const InputFile& file, std::string_view dictionary,
                          std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos)
    file.reject_as_damaged(fmt::format("its header has no '{}'", key));
  return trimmed(dictionary.substr(colon + 1));
}

Shape parse_npy_shape(const InputFile& file, std::string_view value) {
  const std::size_t end = value.find(')');
  if (!value.starts_with('(') || end == std::string_view::npos)
    file.reject_as_damaged("its shape is not a tuple");
  const auto lengths = split(value.substr(1, end - 1), ",");
  if (std::ssize(lengths) > limits::rank)
    file.reject("has {} axes, and 1 to {} are possible. Reshape it.", lengths.size(), limits::rank);
  Shape shape;
  for (std::string_view text : lengths) {
    // Python 2 marked long integers.
    if (text.ends_with('L')) text.remove_suffix(1);
    const Index length = parse_number<Index>(text).value_or(-1);
    if (length < 0) file.reject_as_damaged("its shape has something other than lengths in it");
    shape.push_back(length);
  }
  return shape;
}

/// Such as <f4: a byte order, a kind and a size.
std::string_view parse_type_code(const InputFile& file, std::string_view value) {
  if (value.starts_with('['))
    file.reject("holds records, not numbers. Save the field with the interferograms alone.");
  const std::size_t end = value.find_first_of("'\"", 1);
  if (end == std::string_view::npos || end < 3)
    file.reject_as_damaged("its header does not name a type");
  return value.substr(1, end - 1);
}

SampleFormat format_of_code(const InputFile& file, std::string_view code) {
  using enum SampleType;
  static const std::map<std::string_view, SampleFormat> formats{
      {"b1", {uint8}},         {"u1", {uint8}},         {"i1", {int8}},    {"u2", {uint16}},
      {"i2", {int16}},         {"u4", {uint32}},        {"i4", {int32}},   {"u8", {uint64}},
      {"i8", {int64}},         {"f2", {uint16}},        {"f4", {float32}}, {"f8", {float64}},
      {"c8", {float32, true}}, {"c16", {float64, true}}};
  const auto found = formats.find(code.substr(1));
  if (found == formats.end() || code.find_first_of("<>|=") != 0) {
    file.reject("holds the type {}. Save it as integers, or as floats of at most 64 bits.",
                printable(code.substr(0, 16)));
  }
  return found->second;
}

struct NpyHeader {
  RawLayout layout;
  bool is_float16;
};

NpyHeader read_npy_header(const InputFile& file) {
  const std::string start = file.read(0, 12);
  const int version = number_at<std::uint8_t>(start, 6);
  if (version < 1 || version > 3)
    file.reject("is of version {}, and 1 to 3 are known. Save it with numpy.save.", version);
  const Index first = version == 1 ? 10 : 12;
  const Index bytes =
      version == 1 ? number_at<std::uint16_t>(start, 8) : number_at<std::uint32_t>(start, 8);
  if (bytes > most_dictionary_bytes) file.reject_as_damaged("its header claims to be huge");
  const std::string dictionary = file.read(first, bytes);

  const std::string_view code = parse_type_code(file, value_of(file, dictionary, "descr"));
  const std::string_view fortran_order = value_of(file, dictionary, "fortran_order");
  if (!fortran_order.starts_with("True") && !fortran_order.starts_with("False"))
    file.reject_as_damaged("its fortran_order is neither True nor False");

  RawLayout layout;
  layout.format = format_of_code(file, code);
  layout.is_big_endian = code.front() == '>';
  layout.shape = parse_npy_shape(file, value_of(file, dictionary, "shape"));
  layout.stored_axes = layout.shape;
  std::iota(layout.stored_axes.begin(), layout.stored_axes.end(), 0);
  if (fortran_order.starts_with("True")) std::ranges::reverse(layout.stored_axes);
  layout.data_files = {file.path()};
  layout.offset = first + bytes;
  layout.measurement.format = "NumPy";
  return {std::move(layout), code.ends_with("f2")};
}

}  // namespace

std::unique_ptr<CubeReader> open_npy(const std::filesystem::path& path, const CubeKeys& keys) {
  auto [layout, is_float16] = read_npy_header(InputFile(path));
  const auto bits = is_float16 ? Encoding::Bits::float16 : Encoding::Bits::as_typed;
  return decode_cube(open_raw_cube(std::move(layout), keys), {.bits = bits});
}

FrameStack index_npy_frame(const InputFile& file, const CubeKeys& keys) {
  const auto [layout, is_float16] = read_npy_header(file);
  check_shape(layout.shape, file.path().string(), keys.path);
  Shape shape = layout.shape;
  // Cameras' libraries often add an axis for a single channel or frame.
  if (shape.size() == 3 && shape.back() == 1) shape.pop_back();
  if (shape.size() == 3 && shape.front() == 1) shape = without_axis(shape, 0);
  if (shape.size() == 3 && (shape.back() == 3 || shape.back() == 4))
    file.reject("is a colour image ({}). Save one grey value for each pixel.", to_string(shape));
  if (shape.size() > 2) {
    file.reject(
        "is {}, and a frame has one or two axes. If it is a whole cube, name it as input.path.",
        to_string(shape));
  }

  FrameStack stack{};
  stack.frame = {shape, layout.format, 8 * layout.format.bytes(), is_float16};
  if (stack.frame.bytes() > file.size() - layout.offset) {
    file.reject(
        "is truncated: it is too short for a frame of {}. Copy it again, or wait until it is "
        "written.",
        stack.frame.text());
  }
  const bool has_columns = shape.size() == 2 && !std::ranges::is_sorted(layout.stored_axes);
  stack.frames = {{layout.offset,
                   has_columns ? StoredFrame::Kind::columns : StoredFrame::Kind::rows,
                   layout.is_big_endian}};
  if (has_columns) {
    stack.band_rows = shape.front();
    stack.scratch_bytes = stack.frame.bytes();
  }
  stack.measurement = layout.measurement;
  return stack;
}

}  // namespace centerburst::formats
