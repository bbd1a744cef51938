#include "datasets/formats/tiff_description.hpp"

#include <fmt/format.h>

#include "core/box.hpp"
#include "core/limits.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst::formats {
namespace {

using Writer = StackDescription::Writer;

constexpr double most_described_samples = 0x1p56;
constexpr Index most_colours = 4;

/// What follows `key` up to one of `ends`. Empty if there is no such key.
std::string_view text_after(std::string_view text, std::string_view key, std::string_view ends) {
  const std::size_t start = text.find(key);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + key.size());
  return text.substr(0, text.find_first_of(ends));
}

bool is_plausible(const Shape& lengths) {
  double product = 1;
  for (const Index length : lengths) {
    if (length < 1) return false;
    product *= static_cast<double>(length);
  }
  return product <= most_described_samples;
}

/// Lines such as images=12. Channels change fastest, then slices, then frames.
StackDescription describe_imagej(std::string_view text) {
  const auto count = [&](std::string_view key) {
    return parse_number<Index>(text_after(text, key, "\r\n")).value_or(1);
  };
  const Index images = count("\nimages=");
  const Index channels = count("\nchannels=");
  Shape counts{count("\nframes="), count("\nslices="), channels};
  if (!is_plausible(counts) || volume(counts) != images) counts = {images};
  return {Writer::imagej, counts,
          channels > 1 && channels <= most_colours &&
              text_after(text, "\nmode=", "\r\n") == "composite",
          !text_after(text, "\ncf=", "\r\n").empty()};
}

/// The array's shape, which ends with the page's.
StackDescription describe_tifffile(std::string_view list, const Shape& frame) {
  const std::vector<std::string_view> items = split(list, "[(,");
  if (std::ssize(items) > limits::rank) return {};
  Shape counts;
  for (const std::string_view item : items) counts.push_back(parse_number<Index>(item).value_or(0));
  if (!is_plausible(counts)) return {};
  Index samples = 1;
  for (; samples < volume(frame) && !counts.empty(); counts.pop_back()) samples *= counts.back();
  if (samples != volume(frame)) return {};
  return {Writer::tifffile, counts};
}

/// The order of these axes is not taken from the XML, so the caller must not rely on it.
StackDescription describe_ome(std::string_view text) {
  const std::string_view pixels = text_after(text, "Pixels ", ">");
  Shape counts;
  for (const char axis : {'T', 'Z', 'C'}) {
    std::string_view quoted = text_after(pixels, fmt::format(" Size{}=", axis), " \r\n/");
    if (quoted.size() > 2) quoted = quoted.substr(1, quoted.size() - 2);
    counts.push_back(parse_number<Index>(quoted).value_or(0));
  }
  return {Writer::ome, counts};
}

StackDescription describe_by_writer(std::string_view text, const Shape& frame) {
  if (text.starts_with("ImageJ=")) return describe_imagej(text);
  if (text.starts_with('{')) return describe_tifffile(text_after(text, R"("shape":)", "]"), frame);
  if (text.starts_with("shape=")) return describe_tifffile(text_after(text, "=", ")"), frame);
  if (text.find("<OME") != std::string_view::npos) return describe_ome(text);
  return {};
}

}  // namespace

StackDescription parse_stack_description(std::string_view text, const Shape& frame) {
  StackDescription description = describe_by_writer(text, frame);
  if (!is_plausible(description.counts)) return {};
  description.counts = squeezed(description.counts);
  return description;
}

}  // namespace centerburst::formats
