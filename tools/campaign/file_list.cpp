#include "tools/campaign/file_list.hpp"

#include <glob.h>

#include <map>
#include <regex>

#include "datasets/file_sink.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

/// A folder that exists means itself, even with brackets in its name.
std::string escape_existing_folders(const fs::path& pattern) {
  fs::path folder = pattern.parent_path();
  for (std::error_code unreachable;
       folder.has_relative_path() && !fs::is_directory(folder, unreachable);)
    folder = folder.parent_path();
  static const std::regex special(R"([\\*?\[])");
  return std::regex_replace(folder.string(), special, R"(\$&)") +
         pattern.string().substr(folder.string().size());
}

std::vector<fs::path> expand(const fs::path& pattern) {
  glob_t found{};
  glob(escape_existing_folders(pattern).c_str(), GLOB_MARK, nullptr, &found);
  std::vector<fs::path> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::erase_if(files, [](const fs::path& file) {
    return !file.has_filename() || file.extension() == ".partial";
  });
  return files;
}

bool is_an_output(const fs::path& file) {
  // The contents do not matter for that.
  return make_output(file.extension() == ".img" ? fs::path(file).replace_extension(".hdr") : file,
                     {})
      ->earlier_fingerprint()
      .has_value();
}

}  // namespace

bool has_pattern(const Config& config) {
  const auto path = config.input.get<std::string>("path");
  std::error_code unreachable;
  return !fs::exists(path, unreachable) &&
         std::regex_search(escape_existing_folders(path), std::regex(R"((^|[^\\])[*?\[])"));
}

Config config_for(Config config, const fs::path& input) {
  config.input.set("path", input.string());
  return config;
}

std::vector<fs::path> list_inputs(const Config& config) {
  if (config.output.get<std::string>("path").find("{stem}") == std::string::npos)
    config.output.reject("path",
                         "needs {stem}, since input.path is a pattern. Write it as "
                         "\"spectra/{stem}.h5\", in quotes.");
  const auto pattern = config.input.get<std::string>("path");
  std::vector<fs::path> files = expand(pattern);
  if (files.empty()) fail(ErrorKind::input, "no file matches {}. Check input.path.", pattern);

  const auto real = [](const fs::path& path) {
    std::error_code unreachable;
    const fs::path found = fs::weakly_canonical(path, unreachable);
    return unreachable ? path : found;
  };
  Config one = config;
  const auto output_of = [&](const fs::path& file) {
    one.input.set("path", file.string());
    return real(output_path(one));
  };
  std::map<fs::path, fs::path> made_from;
  for (const fs::path& file : files) {
    if (const auto [other, is_new] = made_from.emplace(output_of(file), file); !is_new) {
      fail(ErrorKind::config,
           "{} and {} would both be written to {}. Narrow input.path, or rename one.",
           other->second.string(), file.string(), other->first.string());
    }
  }
  std::erase_if(files, [&](const fs::path& file) {
    const fs::path name = real(file);
    const auto maker = made_from.find(
        name.extension() == ".img" ? fs::path(name).replace_extension(".hdr") : name);
    if (maker == made_from.end()) return false;
    if (maker->second != file && is_an_output(file)) return true;
    fail(ErrorKind::output,
         "the output of {} would replace the input {}. Choose another output.path.",
         maker->second.string(), file.string());
  });
  return files;
}

}  // namespace centerburst
