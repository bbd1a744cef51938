#include "datasets/formats/metadata.hpp"

#include <algorithm>

#include "core/overloaded.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst::formats {
namespace {

constexpr Index most_attributes = 256;
constexpr Index most_name_bytes = 256;
constexpr Index most_metadata_bytes = 256 * kibibyte;
/// What HDF5 stores in the attribute itself for each string of a list.
constexpr Index string_reference_bytes = 16;

}  // namespace

void Metadata::add(Attribute attribute) {
  attribute.name = to_utf8(attribute.name);
  const auto convert = [](std::string& text) { return std::ssize(text = to_utf8(text)); };
  const Overloaded convert_and_measure{
      convert,
      [&](std::vector<std::string>& texts) {
        Index sum = 0;
        for (std::string& text : texts) sum += string_reference_bytes + convert(text);
        return sum;
      },
      [](std::vector<double>& numbers) { return std::ssize(numbers) * size_of<double>; },
      [](double /*number*/) { return size_of<double>; },
      [](Index /*number*/) { return size_of<Index>; }};
  const Index bytes = std::visit(convert_and_measure, attribute.value);

  const bool fits = std::ssize(attributes_) < most_attributes && bytes <= most_value_bytes &&
                    bytes_ + bytes <= most_metadata_bytes &&
                    std::ssize(attribute.name) <= most_name_bytes;
  if (!fits || bytes == 0 || attribute.name.empty() ||
      std::ranges::count(attributes_, attribute.name, &Attribute::name) > 0) {
    return;
  }
  bytes_ += bytes;
  attributes_.push_back(std::move(attribute));
}

}  // namespace centerburst::formats
