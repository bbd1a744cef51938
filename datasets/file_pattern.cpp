#include "datasets/file_pattern.hpp"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <regex>

#include "core/error.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

std::string escaped_literally(const fs::path& path) {
  static const std::regex special(R"([\\*?\[])");
  return std::regex_replace(path.string(), special, R"(\$&)");
}

std::string escape_existing_folders(const fs::path& pattern) {
  fs::path folder = pattern.parent_path();
  for (std::error_code unreachable;
       folder.has_relative_path() && !fs::is_directory(folder, unreachable);)
    folder = folder.parent_path();
  return escaped_literally(folder) + pattern.string().substr(folder.string().size());
}

bool has_wildcard(const std::string& escaped) {
  static const std::regex wildcard(R"((^|[^\\])[*?\[])");
  return std::regex_search(escaped, wildcard);
}

/// Those of folders end in a slash.
std::vector<std::string> glob_matches(const std::string& escaped) {
  glob_t found{};
  glob(escaped.c_str(), GLOB_MARK, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

/// glob passes over a folder that it cannot read, and so over its files.
void require_readable_folders(const fs::path& escaped, std::string_view key) {
  if (!escaped.has_relative_path() || !escaped.has_parent_path()) return;
  require_readable_folders(escaped.parent_path(), key);
  const int needed = has_wildcard(escaped.filename()) ? R_OK | X_OK : X_OK;
  for (const std::string& folder : glob_matches(escaped.parent_path())) {
    if (!folder.ends_with('/') || access(folder.c_str(), needed) == 0) continue;
    fail(ErrorKind::input,
         "cannot read the folder {}: {}. Its files would be left out: check its permissions, or "
         "narrow {}.",
         folder, std::generic_category().message(errno), key);
  }
}

}  // namespace

bool is_pattern(const fs::path& path) {
  std::error_code unreachable;
  return !fs::exists(path, unreachable) && has_wildcard(escape_existing_folders(path));
}

std::vector<std::string> expand_pattern(const fs::path& pattern, std::string_view key) {
  const std::string escaped = escape_existing_folders(pattern);
  require_readable_folders(escaped, key);
  std::vector<std::string> files = glob_matches(escaped);
  std::erase_if(files, [](const std::string& file) {
    return file.ends_with('/') || file.ends_with(".partial");
  });
  return files;
}

std::vector<std::string> matches_after(const fs::path& start, std::string_view pattern) {
  return glob_matches(escaped_literally(start).append(pattern));
}

fs::path real_path(const fs::path& path) {
  std::error_code unreachable;
  const fs::path found = fs::weakly_canonical(path, unreachable);
  return unreachable ? path : found;
}

bool accompanies_a_run(const std::filesystem::path& file) {
  constexpr std::array endings{".yaml", ".yml", ".json", ".html"};
  return std::ranges::count(endings, formats::lower_case(file.extension().string())) > 0;
}

}  // namespace centerburst
