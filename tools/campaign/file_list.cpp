#include "tools/campaign/file_list.hpp"

#include <sys/stat.h>

#include <map>
#include <set>

#include "datasets/file_pattern.hpp"
#include "datasets/file_sink.hpp"
#include "datasets/frame_files.hpp"
#include "datasets/placeholders.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

/// What tells a file from all others, whatever its name. Empty if there is none.
std::optional<std::pair<dev_t, ino_t>> identity_of(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? std::optional(std::pair(status.st_dev, status.st_ino))
                                          : std::nullopt;
}

/// For one that does not open, those whose names start as its own does.
std::vector<fs::path> files_of_input(const Config& config, const fs::path& input) {
  try {
    Config own = config_for(config, input);
    return OpenedFiles(own).paths();
  } catch (const Error&) {
    const auto alike = matches_after(fs::path(input).replace_extension(), "[._]*");
    return {alike.begin(), alike.end()};
  }
}

bool is_an_output(const fs::path& file) {
  // The contents do not matter for that.
  return make_output(output_name_of(file), {})->earlier_fingerprint().has_value();
}

}  // namespace

bool has_pattern(const Config& config) {
  const auto path = config.input.find<std::string>("path");
  return path && is_pattern(*path);
}

Config config_for(Config config, const fs::path& input) {
  config.input.set("path", input.string());
  return config;
}

std::vector<fs::path> list_inputs(const Config& config) {
  if (!has_placeholder(config.output.get<std::string>("path")))
    config.output.reject("path",
                         "needs {stem} or {name}, since input.path is a pattern. Write it as "
                         "\"spectra/{name}.h5\", in quotes. If the files are the frames or the "
                         "sweeps of one measurement, give the pattern as input.frames or "
                         "input.sweeps.");
  const auto pattern = config.input.get<std::string>("path");
  const std::vector<std::string> names = expand_pattern(pattern, "input.path");
  std::vector<fs::path> files(names.begin(), names.end());
  std::erase_if(files, accompanies_a_run);
  if (files.empty()) fail(ErrorKind::input, "no file matches {}. Check input.path.", pattern);
  if (find_stage(config.stages, "fft") >= 0) std::erase_if(files, holds_our_spectra);
  if (files.empty())
    fail(ErrorKind::input, "{} matches only spectra that restore has written. Check input.path.",
         pattern);

  Config one = config;
  const auto output_of = [&](const fs::path& file) {
    one.input.set("path", file.string());
    return real_path(output_path(one));
  };
  // The views of each file may lie beside it, and match the pattern too.
  std::set<fs::path> own_sources;
  for (const fs::path& file : files) {
    one.input.set("path", file.string());
    for (const Options* source : one.sources()) {
      const std::string path = source->find<std::string>("path").value_or("");
      if (const std::string own = fill_placeholders(path, one);
          own != path && real_path(own) != real_path(file))
        own_sources.insert(real_path(own));
    }
  }
  std::erase_if(files, [&](const fs::path& file) { return own_sources.contains(real_path(file)); });
  std::map<fs::path, fs::path> made_from;
  for (const fs::path& file : files) {
    if (own_sources.contains(output_of(file))) {
      fail(ErrorKind::output,
           "the output of {} would replace the source {}. Choose another output.path.",
           file.string(), output_of(file).string());
    }
    if (const auto [other, is_new] = made_from.emplace(output_of(file), file); !is_new) {
      fail(ErrorKind::config, "{} and {} would both be written to {}. {}", other->second.string(),
           file.string(), other->first.string(),
           other->second.filename() == file.filename()
               ? "Narrow input.path, or rename one."
               : "Write {name} in output.path, which keeps the ending, or narrow input.path. If "
                 "they are the sweeps of one measurement, give the pattern as input.sweeps.");
    }
  }
  std::erase_if(files, [&](const fs::path& file) {
    const auto maker = made_from.find(output_name_of(real_path(file)));
    if (maker == made_from.end()) return false;
    if (maker->second != file && is_an_output(file)) return true;
    fail(ErrorKind::output,
         "the output of {} would replace the input {}. Choose another output.path.",
         maker->second.string(), file.string());
  });
  return files;
}

std::vector<fs::path> list_outputs(const Config& config, const std::vector<fs::path>& inputs) {
  std::vector<fs::path> files;
  Config one = config;
  for (const fs::path& input : inputs) {
    one.input.set("path", input.string());
    std::ranges::copy(make_output(output_path(one), {})->files(), std::back_inserter(files));
  }
  return files;
}

void refuse_to_replace_inputs(const Config& config, const std::vector<fs::path>& inputs,
                              const std::vector<fs::path>& targets) {
  std::map<std::pair<dev_t, ino_t>, fs::path> existing;
  for (const fs::path& target : targets) {
    if (const auto identity = identity_of(target)) existing.emplace(*identity, target);
  }
  if (existing.empty()) return;
  for (const fs::path& input : inputs) {
    for (const fs::path& file : files_of_input(config, input)) {
      if (const auto identity = identity_of(file); identity && existing.contains(*identity))
        refuse_to_replace(existing.at(*identity), {file});
      if (!names_frames(file)) continue;
      for (const auto& entry : existing) refuse_to_replace(entry.second, {file});
    }
  }
}

}  // namespace centerburst
