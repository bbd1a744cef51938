#include "datasets/placeholders.hpp"

#include <filesystem>

#include "datasets/file_pattern.hpp"
#include "datasets/opened_input.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view stem_placeholder = "{stem}";
constexpr std::string_view name_placeholder = "{name}";

struct InputName {
  std::string stem;
  std::string name;
};

std::string name_of_folder(const fs::path& inside) {
  return fs::absolute(inside).lexically_normal().parent_path().filename();
}

/// `soil` for soil.* and for soil_*.h5. A name that starts with a wildcard leaves it to its folder.
std::string start_of_names(const fs::path& pattern) {
  std::string start = pattern.filename();
  const std::size_t wildcard = start.find_first_of("*?[");
  if (wildcard == std::string::npos) return pattern.stem();
  start.erase(wildcard);
  start.erase(start.find_last_not_of("._- ") + 1);
  if (!start.empty()) return start;
  return is_pattern(pattern.parent_path()) ? start_of_names(pattern.parent_path())
                                           : name_of_folder(pattern);
}

InputName name_of_input(const Options& input) {
  const fs::path named = location_of(input);
  const auto both = [](const std::string& name) { return InputName{name, name}; };
  if (std::error_code unreachable; fs::is_directory(named, unreachable))
    return both(name_of_folder(named / "*"));
  const std::string_view key = location_key(input);
  if (key == "frames") return both(name_of_folder(named));
  if (key == "sweeps" && is_pattern(named)) return both(start_of_names(named));
  return {named.stem(), named.filename()};
}

}  // namespace

bool has_placeholder(std::string_view path) {
  return path.find(stem_placeholder) != std::string_view::npos ||
         path.find(name_placeholder) != std::string_view::npos;
}

std::string fill_placeholders(std::string_view path, const Config& config) {
  const InputName input = name_of_input(config.input);
  // In one pass, since the input's own name may look like a placeholder.
  std::string filled;
  while (!path.empty()) {
    if (path.starts_with(stem_placeholder)) {
      filled += input.stem;
      path.remove_prefix(stem_placeholder.size());
    } else if (path.starts_with(name_placeholder)) {
      filled += input.name;
      path.remove_prefix(name_placeholder.size());
    } else {
      filled += path.front();
      path.remove_prefix(1);
    }
  }
  return filled;
}

}  // namespace centerburst
