#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/config_node.hpp"
#include "core/index.hpp"

namespace centerburst {

enum class OptionType {
  boolean,
  integer,
  real,
  positive_real,
  choice,
  text,
  path,
  index_range,
  // A list, or one value that stands for a list of one.
  integers,
  reals,
  choices,
  /// An array in a file: a map of OptionSpec::members, or the file's name alone.
  source,
  /// A map of OptionSpec::members.
  group,
};

class Json;
struct OptionSpec;
struct Recipe;

/// Reads an option from its struct in centerburst/stages.hpp; see stages/typed_field.hpp.
using TypedField = Json (*)(const void* typed, const OptionSpec& option, Recipe& recipe);

/// The one description of an option. Parsing, help, the typed C++ interface, the resolved config
/// and the manual's reference tables all come from it.
struct OptionSpec {
  /// As a fallback: the program chooses, and the option reads as not given.
  static constexpr std::string_view automatic = "auto";

  std::string_view name;
  OptionType type;
  std::string_view help;
  /// The default, as a user would write it. Empty if there is none.
  std::string_view fallback = {};
  std::vector<std::string_view> choices = {};
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  /// An option that says the same in another way, so that only one of the two may be given.
  std::string_view alternative = {};
  /// The keys of a source or a group, or of a map that may stand in place of a number.
  std::vector<OptionSpec> members = {};
  TypedField field = nullptr;
  /// Whether a list of sources may stand in place of one.
  bool may_repeat = false;
  /// Whether release 0.1.0 lacked it, which matters for an option with a default.
  bool is_new = false;
  /// What that release did in its place, if that is not the default.
  std::string_view released_choice = {};
  /// Whether values beyond the length of a scan make no sense, which tells a slider where to end.
  bool counts_samples = false;

  /// Whether its map names an array.
  [[nodiscard]] bool takes_source() const {
    return !members.empty() && members.front().name == "path";
  }

  /// The values allowed, in words.
  [[nodiscard]] std::string describe_values() const;
};

/// A source with the keys `path` and `dataset`, and any `more`.
OptionSpec source_option(std::string_view name, std::string_view help, TypedField field,
                         const std::vector<OptionSpec>& more = {});

/// A number for which `{attribute: NAME}` may stand, with any `more` keys.
OptionSpec attribute_option(OptionSpec number, const std::vector<OptionSpec>& more = {});

struct IndexRange {
  Index first;
  Index last;
};

using OptionValue = std::variant<std::monostate, bool, Index, double, std::string, IndexRange,
                                 std::vector<Index>, std::vector<double>, std::vector<std::string>>;

/// The checked options of one stage or section, with the defaults filled in.
class Options {
 public:
  struct Entry {
    const OptionSpec* spec;
    OptionValue value;
    std::string place;
    /// The map that is given, or the several of a list.
    std::vector<Options> source = {};
    bool is_given = false;
    /// The `{attribute: NAME}` from which the value was looked up, if it was.
    std::vector<Options> attribute = {};
  };

  /// `specs` must outlive the result. `name` is the stage or section, for messages.
  Options(std::string_view name, std::span<const OptionSpec> specs, const ConfigNode& node);

  template <class T>
  [[nodiscard]] std::optional<T> find(std::string_view key) const {
    const T* value = std::get_if<T>(&entries_[position(key)].value);
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }

  /// The value of an option that has a default or that the user must give.
  template <class T>
  [[nodiscard]] T get(std::string_view key) const {
    if (auto value = find<T>(key)) return *value;
    reject_as_missing(key);
  }

  /// For an attribute_option. It refuses an attribute that has not been looked up.
  [[nodiscard]] std::optional<double> find_number(std::string_view key) const;

  /// Null if the source, or the group, is not given. Of a list, the first.
  [[nodiscard]] const Options* find_source(std::string_view key) const;
  [[nodiscard]] const Options& source(std::string_view key) const;
  /// All of a list, of which there must be one.
  [[nodiscard]] const std::vector<Options>& source_list(std::string_view key) const;
  /// All sources that are given, those in groups too.
  [[nodiscard]] std::vector<Options*> sources();
  /// Gives the source `key` the file, the dataset and any other keys of `other` that it has too.
  void set_source(std::string_view key, const Options& other);

  /// Records what the program chose or looked up, so that the resolved config shows it.
  void set(std::string_view key, OptionValue value);

  /// The same for an attribute_option, which remembers its attribute.
  void set_looked_up(std::string_view key, double value);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& place() const { return place_; }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  /// Throws "<place>: <name>.<key> <problem>".
  [[noreturn]] void reject(std::string_view key, std::string_view problem) const;
  /// Throws "<place>: <name> <problem>".
  [[noreturn]] void reject(std::string_view problem) const;

 private:
  [[noreturn]] void reject_as_missing(std::string_view key) const;
  [[nodiscard]] std::size_t position(std::string_view key) const;

  std::string name_;
  std::string place_;
  std::vector<Entry> entries_;
};

}  // namespace centerburst
