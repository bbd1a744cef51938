#include "datasets/sweep_files.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "datasets/file_pattern.hpp"
#include "datasets/formats/frame_numbers.hpp"
#include "datasets/formats/text.hpp"
#include "datasets/outputs/output.hpp"
#include "datasets/placeholders.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

bool is_earlier_output(const fs::path& file, const fs::path& output) {
  std::error_code absent;
  return fs::equivalent(output_name_of(file), output, absent) &&
         make_output(output, {})->earlier_fingerprint();
}

std::optional<Index> last_number_in_name(const fs::path& file) {
  constexpr std::string_view digits = "0123456789";
  std::string name(formats::without_ending(file.filename().string()));
  name.erase(name.find_last_of(digits) + 1);
  return formats::parse_number<Index>(name.substr(name.find_last_not_of(digits) + 1));
}

}  // namespace

std::vector<std::string> list_sweep_files(const fs::path& named, std::string_view key,
                                          const Config& config) {
  std::error_code unreachable;
  const bool is_folder = fs::is_directory(named, unreachable);
  if (!is_folder && !is_pattern(named)) return {named};
  std::vector<std::string> files = expand_pattern(is_folder ? named / "*" : named, key);
  std::erase_if(files, accompanies_a_run);
  if (files.empty()) fail(ErrorKind::input, "no file matches {}. Check {}.", named.string(), key);

  const bool transforms = find_stage(config.stages, "fft") >= 0;
  const fs::path output =
      fill_placeholders(config.output.find<std::string>("path").value_or(""), config);
  std::erase_if(files, [&](const std::string& file) {
    return is_earlier_output(file, output) || (transforms && holds_our_spectra(file));
  });
  if (files.empty())
    fail(ErrorKind::input, "{} matches only what restore has written. Check {}.", named.string(),
         key);
  formats::sort_naturally(files);
  return files;
}

std::optional<std::string> file_after_odd_gap(const std::vector<std::string>& files) {
  std::vector<Index> steps;
  for (const std::string& file : files) {
    const std::optional<Index> number = last_number_in_name(file);
    if (!number) return std::nullopt;
    steps.push_back(*number);
  }
  std::adjacent_difference(steps.begin(), steps.end(), steps.begin());
  steps.front() = 0;
  const auto gap =
      std::ranges::find_if(steps, [](Index step) { return step > 0 && step % 2 == 0; });
  if (gap == steps.end() || std::ranges::count(steps, 1) == 0) return std::nullopt;
  return files[gap - steps.begin()];
}

}  // namespace centerburst
