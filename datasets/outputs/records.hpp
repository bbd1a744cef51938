#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/json.hpp"
#include "datasets/outputs/contents.hpp"

namespace centerburst {

/// A named text. The name is ours, in lower case with `_`.
struct TextRecord {
  std::string_view name;
  std::string text;
};

/// How an output came about, for a format that keeps it as text. The fingerprint comes last.
std::vector<TextRecord> provenance_records(const OutputContents& contents,
                                           const Provenance& provenance);

/// As one object.
Json attributes_as_json(const std::vector<Attribute>& attributes);

}  // namespace centerburst
