#include "datasets/config_file.hpp"

#include <fstream>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "pipeline/config/tree.hpp"

namespace centerburst {

ConfigNode load_tree(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(limits::config_bytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) {
    fail(ErrorKind::config, "cannot read the config {}: {}. Check the path after --config.",
         path.string(), std::generic_category().message(errno));
  }
  text.resize(file.gcount());
  if (text.starts_with("\x89HDF")) {
    fail(ErrorKind::config,
         "{} is an HDF5 file. --config takes a YAML file, whose input.path names "
         "the cube.",
         path.string());
  }
  return parse_tree(std::move(text),
                    {path.string(), std::filesystem::absolute(path).parent_path()});
}

}  // namespace centerburst
