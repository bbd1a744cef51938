#include "datasets/formats/opus_file.hpp"

#include <algorithm>
#include <cmath>

#include "datasets/formats/metadata.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst::formats::opus {
namespace {

constexpr std::uint32_t interferogram_block = 0x803;
/// Gives the length and the scale of a block of numbers, to whose type it is added.
constexpr std::uint32_t status_block = 0x10;
constexpr std::uint32_t instrument_block = 0x20;
constexpr std::uint32_t acquisition_block = 0x30;
constexpr std::uint32_t transform_block = 0x40;
constexpr std::uint32_t optics_block = 0x60;
constexpr std::uint32_t origin_block = 0xa0;
/// The bits above these mark versions of one block.
constexpr std::uint32_t kind_bits = 0x3fffff;

constexpr Index most_blocks = 65536;
constexpr Index most_parameter_bytes = mebibyte;

std::uint32_t type_of(const Recording& recording) {
  return interferogram_block + recording.owner + recording.detector + recording.series;
}

}  // namespace

void Parameters::add(const InputFile& file, const Block& block) {
  if (block.bytes > most_parameter_bytes) file.reject_as_damaged("a block of parameters is huge");
  const std::string bytes = file.read(block.offset, block.bytes);
  // An entry is a key, a type, a length in 16-bit words and a value.
  for (Index at = 0; at + 8 <= block.bytes && bytes.compare(at, 3, "END") != 0;) {
    const std::string key = bytes.substr(at, 3);
    const auto type = number_at<std::uint16_t>(bytes, at + 4);
    const Index length = 2 * Index{number_at<std::uint16_t>(bytes, at + 6)};
    const std::string value = bytes.substr(at + 8, length);
    if (std::ssize(value) < length) file.reject_as_damaged("a parameter runs out of its block");
    values_.try_emplace(key, type == 0   ? Attribute{key, Index{number_at<std::int32_t>(value, 0)}}
                             : type == 1 ? Attribute{key, number_at<double>(value, 0)}
                                         : Attribute{key, to_utf8(value)});
    at += 8 + length;
  }
}

template <class T>
const T* Parameters::find(const std::string& key) const {
  const auto found = values_.find(key);
  return found != values_.end() ? std::get_if<T>(&found->second.value) : nullptr;
}

std::string Parameters::text(const std::string& key) const {
  const auto* value = find<std::string>(key);
  return value != nullptr ? *value : "";
}

std::optional<double> Parameters::number(const std::string& key) const {
  if (const auto* whole = find<Index>(key)) return static_cast<double>(*whole);
  const auto* real = find<double>(key);
  const auto value = real != nullptr ? *real : parse_number<double>(text(key));
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::vector<Attribute> Parameters::attributes() const {
  const auto of_storage = split("CSF DPF DXU FXV LXV MNY MXY NPT", " ");
  Metadata metadata;
  for (const auto& [key, attribute] : values_) {
    if (std::ranges::count(of_storage, key) == 0) metadata.add(attribute);
  }
  return metadata.all();
}

Directory::Directory(const std::filesystem::path& path) : file_(path) {
  const std::string header = file_.read(0, 24);
  const Index count = number_at<std::int32_t>(header, 20);
  if (count > most_blocks) file_.reject_as_damaged("its directory claims to be huge");
  const std::string directory = file_.read(number_at<std::int32_t>(header, 12), 12 * count);
  // An image can take the blocks after it past 2 GB.
  for (Index at = 0; at < std::ssize(directory); at += 12) {
    blocks_.push_back({number_at<std::uint32_t>(directory, at),
                       4 * Index{number_at<std::uint32_t>(directory, at + 4)},
                       number_at<std::uint32_t>(directory, at + 8)});
  }
}

const Block* Directory::find(std::uint32_t type) const {
  const auto found = std::find_if(blocks_.rbegin(), blocks_.rend(), [&](const Block& block) {
    return (block.type & kind_bits) == type;
  });
  return found != blocks_.rend() ? &*found : nullptr;
}

const Block* Directory::find(const Recording& recording) const { return find(type_of(recording)); }

Parameters Directory::parameters(const Recording& recording) const {
  const std::uint32_t owner = recording.owner;
  // Blocks without an owner are the sample's, unless a background was saved alone.
  const bool owns_unmarked =
      owner == of_sample || std::ranges::none_of(blocks_, [](const Block& block) {
        return (block.type & (of_sample | of_background)) == of_sample;
      });
  Parameters all;
  const auto add = [&](std::uint32_t type) {
    const Block* block = find(type);
    if (block != nullptr) all.add(file_, *block);
    return block != nullptr;
  };
  const auto add_settings = [&](std::uint32_t of_detector) {
    for (const std::uint32_t type :
         {instrument_block, acquisition_block, transform_block, optics_block, origin_block}) {
      // The instrument's block tells of one measurement, and the others of settings for both.
      if (!add(type + owner + of_detector) && (owns_unmarked || type != instrument_block))
        add(type + of_detector);
    }
  };
  add(type_of(recording) + status_block);
  add_settings(recording.detector);
  if (recording.detector == 0) return all;
  // The second detector shares the first one's settings, but not its nonlinearity.
  const bool has_own_curve = all.number("NLA").has_value();
  add_settings(0);
  if (!has_own_curve) {
    all.remove("NLA");
    all.remove("NLB");
  }
  return all;
}

}  // namespace centerburst::formats::opus
