#include "core/config_node.hpp"

#include <algorithm>
#include <cctype>

#include "core/error.hpp"
#include "core/names.hpp"

namespace centerburst {

ConfigNode ConfigNode::child(std::string_view child_key) const {
  const auto found = std::ranges::find(children, child_key, &ConfigNode::key);
  if (found != children.end()) return *found;
  return {.key = std::string(child_key), .origin = origin};
}

void ConfigNode::expect_keys(const std::vector<std::string_view>& known,
                             std::string_view subject) const {
  if (kind != Kind::map && kind != Kind::empty) {
    reject(fmt::format("{} must be a map of keys and values, such as {{{}: ...}}.", subject,
                       known.front()));
  }
  for (const ConfigNode& entry : children) {
    if (std::ranges::find(known, entry.key) != known.end()) continue;
    // Between braces, YAML reads `step: 1,5` as `step: 1` and a key `5`.
    if (entry.kind == Kind::empty && std::isdigit(static_cast<unsigned char>(entry.key[0])) != 0) {
      entry.reject(
          fmt::format("{} has a comma inside a number, before '{}'. Use a decimal point, "
                      "not a decimal comma, and no thousands separator.",
                      subject, entry.key));
    }
    if (entry.key.find(':') != std::string::npos) {
      entry.reject(fmt::format("'{}' in {} needs a space after the colon.", entry.key, subject));
    }
    entry.reject(fmt::format("unknown key '{}' in {}. {}", entry.key, subject,
                             suggest_name(entry.key, known)));
  }
}

void ConfigNode::reject(std::string_view message) const {
  fail(ErrorKind::config, "{}: {}", origin.place, message);
}

}  // namespace centerburst
