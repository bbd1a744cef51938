#include "datasets/frame_files.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "datasets/file.hpp"
#include "datasets/file_pattern.hpp"
#include "datasets/formats/formats.hpp"
#include "datasets/formats/frame_numbers.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

bool has_ending_of_frames(std::string_view name) {
  constexpr std::array endings{".tif", ".tiff", ".npy", ".btf", ".tf8"};
  const std::size_t dot = std::min(name.rfind('.'), name.size());
  return std::ranges::count(endings, formats::lower_case(name.substr(dot))) > 0;
}

/// Makes *.tif match .TIF too.
fs::path with_ending_in_any_case(fs::path pattern) {
  const std::string ending = pattern.extension();
  if (!has_ending_of_frames(ending)) return pattern;
  std::string either;
  for (const char letter : formats::lower_case(ending.substr(1)))
    either += {'[', letter, static_cast<char>(std::toupper(letter)), ']'};
  return pattern.replace_extension(either);
}

}  // namespace

bool names_frames(const fs::path& path) {
  std::error_code unreachable;
  return fs::is_directory(path, unreachable) || is_pattern(path);
}

std::vector<std::string> list_frame_files(const fs::path& frames, std::string_view key) {
  std::error_code unreachable;
  const bool is_folder = fs::is_directory(frames, unreachable);
  std::vector<std::string> files =
      expand_pattern(is_folder ? frames / "*" : with_ending_in_any_case(frames), key);
  if (is_folder || std::ranges::any_of(files, has_ending_of_frames))
    std::erase_if(files, [](const std::string& file) { return !has_ending_of_frames(file); });
  formats::sort_naturally(files);
  return files;
}

bool is_among_frames(const fs::path& file, const fs::path& frames) {
  std::error_code absent;
  if (!fs::is_regular_file(file, absent) || !names_frames(frames)) return false;
  // This spares the listing where the file is an earlier output.
  const std::string head = read_opening(file, 8);
  if (!formats::is_tiff(head) && !head.starts_with(formats::npy_signature)) return false;
  return std::ranges::any_of(list_frame_files(frames), [&](const std::string& frame) {
    return fs::equivalent(file, frame, absent);
  });
}

}  // namespace centerburst
