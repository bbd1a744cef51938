#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/cube.hpp"
#include "datasets/outputs/appender.hpp"

namespace centerburst {

/// Writes the fields of an ENVI header so that GDAL, the strictest of its readers, gets them all.
class EnviHeaderWriter {
 public:
  /// `file` must outlive this.
  explicit EnviHeaderWriter(const File& file);

  /// The value goes in as it is, so it must not be the user's.
  void add(const std::string& key, std::string_view value);
  void add(const std::string& key, Index value) { add(key, std::to_string(value)); }
  void add_text(const std::string& key, std::string_view text);
  /// Keeps the commas and the `=` that have a meaning in `map info` and its like.
  void add_georeference(const std::string& key, std::string text);
  /// Adds nothing for an empty one. A very long one goes on in the fields `key 2`, `key 3`, ...
  void add_list(const std::string& key, const Coordinates& items);
  /// Puts `input` before its name.
  void add_attribute(const Attribute& attribute);
  /// Must follow the last field.
  void flush() { text_.flush(); }

 private:
  /// A key that readers would take for an earlier one gets a number.
  void begin_field(const std::string& key);

  Appender text_;
  std::set<std::string> keys_;
};

}  // namespace centerburst
