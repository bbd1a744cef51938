#include "core/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/error.hpp"
#include "core/names.hpp"
#include "core/units.hpp"

namespace centerburst {
namespace {

using Kind = ConfigNode::Kind;

/// Reads one option's value from its node.
struct ValueParser {
  const OptionSpec& spec;
  std::string_view section;

  [[noreturn]] void reject(const ConfigNode& node, std::string_view hint = {}) const {
    const std::string given = node.kind == Kind::scalar ? fmt::format(", not '{}'", node.text) : "";
    node.reject(fmt::format("{}.{} must be {}{}.{}", section, spec.name, spec.describe_values(),
                            given, hint));
  }

  // yaml-cpp's own conversion would read 010 as 8.
  [[nodiscard]] double number(const ConfigNode& node) const {
    std::string_view text = node.text;
    if (text.starts_with('+')) text.remove_prefix(1);
    double value = 0;
    const auto [end, status] = std::from_chars(text.begin(), text.end(), value);
    if (status != std::errc() || end != text.end() || !std::isfinite(value)) {
      reject(node, end != text.end() && *end == ','
                       ? " Use a decimal point, not a decimal comma, and no thousands separator."
                       : "");
    }
    const bool positive_enough = spec.type != OptionType::positive_real || std::isnormal(value);
    const double lowest = spec.type == OptionType::positive_real ? 0 : spec.min;
    if (value < lowest || value > spec.max || !positive_enough) reject(node);
    return value;
  }

  [[nodiscard]] Index integer(const ConfigNode& node) const {
    const double value = number(node);
    if (value != std::trunc(value) || std::abs(value) > 0x1p53) reject(node);
    return static_cast<Index>(value);
  }

  [[nodiscard]] IndexRange range(const ConfigNode& node) const {
    if (node.kind != Kind::list || node.children.size() != 2) reject(node);
    const IndexRange range{integer(node.children[0]), integer(node.children[1])};
    if (range.first > range.last) reject(node, " Put the smaller index first.");
    return range;
  }

  [[nodiscard]] bool boolean(const ConfigNode& node) const {
    const std::string word = canonical_name(text(node));
    if (word == "true" || word == "yes" || word == "on") return true;
    if (word != "false" && word != "no" && word != "off") reject(node);
    return false;
  }

  [[nodiscard]] std::string choice(const ConfigNode& node) const {
    const std::string name = canonical_name(text(node));
    const auto found =
        std::ranges::find(spec.choices, symbol_of_length_unit(name).value_or(name), canonical_name);
    if (found == spec.choices.end()) {
      node.reject(fmt::format("{}.{} cannot be '{}'. {}", section, spec.name, node.text,
                              suggest_name(name, spec.choices)));
    }
    return std::string(*found);
  }

  template <class T>
  [[nodiscard]] std::vector<T> list(const ConfigNode& node,
                                    T (ValueParser::*item)(const ConfigNode&) const) const {
    if (node.kind == Kind::scalar) return {(this->*item)(node)};
    if (node.kind != Kind::list || node.children.empty()) reject(node);
    std::vector<T> items;
    for (const ConfigNode& child : node.children) items.push_back((this->*item)(child));
    return items;
  }

  [[nodiscard]] std::string text(const ConfigNode& node) const {
    if (node.kind != Kind::scalar || node.text.empty()) reject(node);
    return node.text;
  }

  /// In a list, YAML reads 0,001 as the numbers 0 and 001.
  void reject_split_numbers(const ConfigNode& list) const {
    for (const ConfigNode& item : list.children) {
      const std::string& text = item.text;
      if (text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') {
        item.reject(fmt::format(
            "{}.{} has the item '{}', which looks like what follows a comma inside a number. Use a "
            "decimal point, not a decimal comma, and no thousands separator or leading zeros.",
            section, spec.name, text));
      }
    }
  }

  /// Whether a map, or a file's name, stands in place of a number.
  [[nodiscard]] bool is_map_for_number(const ConfigNode& node) const {
    const bool is_name = node.kind == Kind::scalar &&
                         node.text.find_first_not_of("+-.,0123456789eE% ") != std::string::npos;
    return !spec.members.empty() && (node.kind == Kind::map || (is_name && spec.takes_source()));
  }

  [[nodiscard]] OptionValue parse(const ConfigNode& node) const {
    if (node.kind == Kind::empty) return {};
    if (node.text == to_fill_in) {
      node.reject(fmt::format(
          "{}.{} still reads {}, since restore init could not find it in the file. Replace "
          "it: the key takes {}.",
          section, spec.name, to_fill_in, spec.describe_values()));
    }
    if (node.kind == Kind::list) reject_split_numbers(node);
    if (spec.fallback == OptionSpec::automatic && spec.type != OptionType::choice &&
        canonical_name(node.text) == OptionSpec::automatic) {
      return {};
    }
    switch (spec.type) {
      case OptionType::boolean:
        return boolean(node);
      case OptionType::integers:
        return list(node, &ValueParser::integer);
      case OptionType::reals:
        return list(node, &ValueParser::number);
      case OptionType::choices:
        return list(node, &ValueParser::choice);
      case OptionType::source:
      case OptionType::group:
        return {};
      case OptionType::integer:
        return integer(node);
      case OptionType::real:
      case OptionType::positive_real:
        if (is_map_for_number(node)) return {};
        return number(node);
      case OptionType::choice:
        return choice(node);
      case OptionType::index_range:
        return range(node);
      case OptionType::path:
        return (node.origin.folder / text(node)).string();
      case OptionType::text:
        break;
    }
    return text(node);
  }
};

ConfigNode default_node(const OptionSpec& spec, ConfigNode node) {
  node.kind = Kind::scalar;
  node.text = spec.fallback;
  if (spec.type != OptionType::choices) return node;
  ConfigNode list{.kind = Kind::list, .origin = node.origin};
  for (const std::string_view choice : spec.choices) {
    node.text = choice;
    if (spec.fallback.find(choice) != std::string_view::npos) list.children.push_back(node);
  }
  return list;
}

/// A source that is a bare name is that file.
ConfigNode source_node(ConfigNode node) {
  if (node.kind != Kind::scalar) return node;
  node.key = "path";
  return {.kind = Kind::map, .children = {node}, .origin = node.origin};
}

}  // namespace

OptionSpec source_option(std::string_view name, std::string_view help, TypedField field,
                         const std::vector<OptionSpec>& more) {
  OptionSpec spec{
      .name = name,
      .type = OptionType::source,
      .help = help,
      .members = {{.name = "path", .type = OptionType::path, .help = "the file"},
                  {.name = "dataset", .type = OptionType::text, .help = "the dataset in it"}},
      .field = field};
  spec.members.insert(spec.members.end(), more.begin(), more.end());
  return spec;
}

OptionSpec attribute_option(OptionSpec number, const std::vector<OptionSpec>& more) {
  number.members = {
      {.name = "attribute",
       .type = OptionType::text,
       .help = "the attribute of the dataset, or else of its file's root, that holds the number"}};
  number.members.insert(number.members.end(), more.begin(), more.end());
  return number;
}

std::string OptionSpec::describe_values() const {
  const std::string bounds = std::isfinite(max)   ? fmt::format(" from {} to {}", min, max)
                             : std::isfinite(min) ? fmt::format(" of at least {}", min)
                                                  : "";
  const std::string instead = members.empty()  ? ""
                              : takes_source() ? ", or a source"
                                               : ", or {attribute: NAME}";
  switch (type) {
    case OptionType::boolean:
      return "true or false";
    case OptionType::integers:
      return "a whole number" + bounds + ", or a list of them";
    case OptionType::reals:
      return "a list of numbers" + bounds;
    case OptionType::choices:
      return fmt::format("a list out of {}", fmt::join(choices, ", "));
    case OptionType::source:
      return may_repeat ? "a source, or a list of them" : "a source";
    case OptionType::group:
      return "a map of the keys below";
    case OptionType::integer:
      return "a whole number" + bounds;
    case OptionType::real:
      return "a number" + bounds + instead;
    case OptionType::positive_real:
      return "a number above 0" + instead;
    case OptionType::choice:
      return fmt::format("one of {}", fmt::join(choices, ", "));
    case OptionType::index_range:
      return "two sample indices, [first, last]";
    case OptionType::path:
      return "a file name";
    case OptionType::text:
      break;
  }
  return "text";
}

Options::Options(std::string_view name, std::span<const OptionSpec> specs, const ConfigNode& node)
    : name_(name), place_(node.origin.place) {
  std::vector<std::string_view> keys;
  for (const OptionSpec& spec : specs) keys.push_back(spec.name);
  node.expect_keys(keys, name);

  for (const OptionSpec& spec : specs) {
    ConfigNode given = node.child(spec.name);
    const bool superseded = node.child(spec.alternative).kind != Kind::empty;
    if (superseded && given.kind != Kind::empty) {
      given.reject(fmt::format("{} has both {} and {}. Keep one of them.", name, spec.name,
                               spec.alternative));
    }
    const bool is_given = given.kind != Kind::empty;
    if (!superseded && !is_given && !spec.fallback.empty()) given = default_node(spec, given);
    entries_.push_back(
        {&spec, ValueParser{spec, name}.parse(given), given.origin.place, {}, is_given});
    Entry& entry = entries_.back();
    if (spec.members.empty() || given.kind == Kind::empty ||
        !std::holds_alternative<std::monostate>(entry.value))
      continue;
    const bool is_list = spec.may_repeat && given.kind == Kind::list;
    for (const ConfigNode& item : is_list ? given.children : std::vector{given}) {
      // A dash with nothing after it is what is left of an item that was commented out.
      if (item.kind == Kind::empty) continue;
      const std::string number =
          is_list && given.children.size() > 1 ? fmt::format("[{}]", entry.source.size()) : "";
      entry.source.emplace_back(fmt::format("{}.{}{}", name, spec.name, number), spec.members,
                                spec.takes_source() ? source_node(item) : item);
    }
  }
}

const Options* Options::find_source(std::string_view key) const {
  const std::vector<Options>& given = entries_[position(key)].source;
  return given.empty() ? nullptr : &given.front();
}

std::optional<double> Options::find_number(std::string_view key) const {
  if (find_source(key) != nullptr)
    reject(key, "names an attribute, and arrays have none. Give the number.");
  return find<double>(key);
}

const Options& Options::source(std::string_view key) const { return source_list(key).front(); }

const std::vector<Options>& Options::source_list(std::string_view key) const {
  if (find_source(key) == nullptr) reject_as_missing(key);
  return entries_[position(key)].source;
}

std::vector<Options*> Options::sources() {
  std::vector<Options*> all;
  for (Entry& entry : entries_) {
    for (Options& given : entry.source) {
      if (entry.spec->takes_source()) all.push_back(&given);
      std::ranges::copy(given.sources(), std::back_inserter(all));
    }
  }
  return all;
}

void Options::set_source(std::string_view key, const Options& other) {
  Entry& entry = entries_[position(key)];
  // Under the other's name, since that is where the user can mend it.
  Options copy(other.name_, entry.spec->members, {.origin = {other.place_, {}}});
  for (Entry& member : copy.entries_) {
    const Entry& original = other.entries_[other.position(member.spec->name)];
    member.value = original.value;
    member.source = original.source;
  }
  entry.source = {copy};
}

void Options::reject_as_missing(std::string_view key) const {
  reject(key, fmt::format("is missing. Add it: {}.", entries_[position(key)].spec->help));
}

void Options::set(std::string_view key, OptionValue value) {
  Entry& entry = entries_[position(key)];
  entry.value = std::move(value);
  entry.source.clear();
}

void Options::set_looked_up(std::string_view key, double value) {
  Entry& entry = entries_[position(key)];
  entry.value = value;
  entry.attribute = std::exchange(entry.source, {});
}

void Options::reject(std::string_view key, std::string_view problem) const {
  fail(ErrorKind::config, "{}: {}.{} {}", entries_[position(key)].place, name_, key, problem);
}

void Options::reject(std::string_view problem) const {
  fail(ErrorKind::config, "{}: {} {}", place_, name_, problem);
}

std::size_t Options::position(std::string_view key) const {
  const auto found =
      std::ranges::find(entries_, key, [](const Entry& entry) { return entry.spec->name; });
  if (found == entries_.end()) {
    throw std::logic_error(fmt::format("{} describes no option {}", name_, key));
  }
  return found - entries_.begin();
}

}  // namespace centerburst
