#include "pipeline/config/tree.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <sstream>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/names.hpp"

namespace centerburst {
namespace {

using Kind = ConfigNode::Kind;

/// No config that keeps to the limits comes near these, but aliases can multiply a short text.
constexpr int max_depth = 16;
constexpr Index max_nodes = 20'000;
constexpr Index max_scalar_bytes = 4 * kibibyte;

/// Notes where each document of a text starts.
struct DocumentStarts final : YAML::EventHandler {
  void OnDocumentStart(const YAML::Mark& mark) override { latest = mark; }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnScalar(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& /*value*/) override {}
  void OnSequenceStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/,
                       YAML::anchor_t /*anchor*/, YAML::EmitterStyle::value /*style*/) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {}
  void OnMapEnd() override {}

  YAML::Mark latest;
};

/// At a token that cannot start a document, such as a comma, yaml-cpp finds empty ones for ever.
std::optional<YAML::Mark> find_stray_token(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  DocumentStarts starts;
  for (int earlier = -1; parser.HandleNextDocument(starts); earlier = starts.latest.pos) {
    if (starts.latest.pos == earlier) return starts.latest;
  }
  return std::nullopt;
}

class Converter {
 public:
  Converter(Origin source, bool with_lines) : source_(std::move(source)), with_lines_(with_lines) {}

  ConfigNode convert_text(const std::string& text) {
    try {
      if (const auto stray = find_stray_token(text))
        at(*stray).reject(
            "this is not valid YAML: a comma or another sign stands outside all brackets. Remove "
            "it.");
      std::vector<YAML::Node> documents = YAML::LoadAll(text);
      std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
      if (documents.size() > 1) {
        at(documents[1].Mark())
            .reject("a second YAML document starts here. Remove the '---' before it.");
      }
      return documents.empty() ? ConfigNode{.origin = source_}
                               : convert(documents[0], documents[0].Mark(), 0);
    } catch (const YAML::Exception& error) {
      at(error.mark)
          .reject(fmt::format("this is not valid YAML ({}). {}", error.msg,
                              syntax_hint(text, error.mark)));
    }
  }

 private:
  [[nodiscard]] ConfigNode at(const YAML::Mark& mark) const {
    ConfigNode node{.origin = source_};
    if (with_lines_ && !mark.is_null()) node.origin.place += fmt::format(":{}", mark.line + 1);
    return node;
  }

  static const char* syntax_hint(const std::string& text, const YAML::Mark& mark) {
    std::istringstream lines(text);
    std::string suspects;
    for (int number = 0; number <= mark.line; ++number) {
      std::string next;
      std::getline(lines, next);
      // The parser may stumble only on the line after the slip.
      if (number >= mark.line - 1) suspects += next;
    }
    if (suspects.find('\t') != std::string::npos)
      return "This line or the one above has a tab: indent with spaces.";
    if (suspects.find("\u00a0") != std::string::npos)
      return "This line or the one above has a no-break space: type a plain one.";
    if (suspects.find("{stem}") != std::string::npos)
      return "Put a path that has {stem} in quotes.";
    if (suspects.find("{name}") != std::string::npos)
      return "Put a path that has {name} in quotes.";
    return "Check the indentation, brackets and quotes here and on the line above.";
  }

  ConfigNode convert(const YAML::Node& yaml, const YAML::Mark& mark, int depth) {
    ConfigNode node = at(mark);
    if (depth > max_depth || ++nodes_ > max_nodes || std::ssize(yaml.Scalar()) > max_scalar_bytes) {
      node.reject(
          fmt::format("the config is too large here: it may have {} stages, {} values, and {} "
                      "bytes in a value. Check that this is the right file.",
                      limits::stages, max_nodes, max_scalar_bytes));
    }
    if (yaml.IsScalar()) {
      node.kind = Kind::scalar;
      node.text = yaml.Scalar();
    } else if (yaml.IsSequence()) {
      node.kind = Kind::list;
      for (const YAML::Node& item : yaml)
        node.children.push_back(convert(item, item.Mark(), depth + 1));
    } else if (yaml.IsMap()) {
      node.kind = Kind::map;
      convert_entries(yaml, node, depth);
    }
    return node;
  }

  void convert_entries(const YAML::Node& yaml, ConfigNode& map, int depth) {
    std::map<std::string, std::string> places;
    for (const auto& entry : yaml) {
      const ConfigNode key = convert(entry.first, entry.first.Mark(), depth + 1);
      if (key.text.empty())
        key.reject("a key must be a name. Put a path that has {stem} or {name} in quotes.");
      ConfigNode& child =
          map.children.emplace_back(convert(entry.second, entry.first.Mark(), depth + 1));
      child.key = canonical_name(key.text);
      // yaml-cpp would keep both, and say nothing.
      if (const auto [first, is_new] = places.emplace(child.key, key.origin.place); !is_new) {
        key.reject(fmt::format("the key '{}' is repeated; it is also at {}. Keep one.", child.key,
                               first->second));
      }
    }
  }

  Origin source_;
  bool with_lines_;
  Index nodes_ = 0;
};

}  // namespace

ConfigNode parse_tree(std::string yaml, const Origin& source) {
  if (std::ssize(yaml) > limits::config_bytes) {
    fail(ErrorKind::config,
         "{} is larger than the limit of 1 MB for a config. Check that it is the "
         "right file.",
         source.place);
  }
  // YAML ends a line at a lone carriage return too, and yaml-cpp does not.
  if (yaml.find('\n') == std::string::npos) std::ranges::replace(yaml, '\r', '\n');
  return Converter(source, true).convert_text(yaml);
}

Override::Override(const std::string& assignment, const std::string& argument,
                   const std::filesystem::path& folder) {
  const Origin origin{argument, folder};
  const std::size_t equals = assignment.find('=');
  std::istringstream dotted(assignment.substr(0, equals));
  for (std::string key; std::getline(dotted, key, '.');) keys.push_back(canonical_name(key));
  if (equals == std::string::npos || keys.empty() || std::ssize(keys) > max_depth ||
      std::ranges::any_of(keys, &std::string::empty)) {
    fail(ErrorKind::config, "{}: write key=value, such as stages.fft.zero_fill=2.", argument);
  }
  const std::string text = assignment.substr(equals + 1);
  // A name means what it says, even with '#', ': ' or braces in it.
  constexpr std::array keys_of_names{"path", "frames", "sweeps", "dataset"};
  const bool is_name = std::ranges::count(keys_of_names, keys.back()) > 0;
  value = is_name && !text.empty()
              ? ConfigNode{.kind = Kind::scalar, .text = text, .origin = origin}
              : Converter(origin, false).convert_text(text);
}

void Override::apply(ConfigNode& node, std::size_t first_key) const {
  if (first_key == keys.size()) {
    const std::string key = node.key;
    node = value;
    node.key = key;
    return;
  }
  if (node.kind == Kind::empty) node.kind = Kind::map;
  if (node.kind != Kind::map) {
    value.reject(fmt::format("'{}' has no keys below it. Set it as a whole.", node.key));
  }
  auto child = std::ranges::find(node.children, keys[first_key], &ConfigNode::key);
  if (child == node.children.end()) {
    child = node.children.insert(child, {.key = keys[first_key], .origin = value.origin});
  }
  apply(*child, first_key + 1);
}

}  // namespace centerburst
