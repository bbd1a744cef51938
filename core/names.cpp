#include "core/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace centerburst {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string canonical_name(std::string_view name) {
  std::string canonical(name);
  for (char& letter : canonical) {
    letter =
        letter == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return canonical;
}

std::string suggest_name(std::string_view unknown, const std::vector<std::string_view>& known) {
  const std::string typed = canonical_name(unknown);
  // An abbreviation is many edits away from its name, and still the likeliest meaning.
  const auto remoteness = [&](std::string_view name) {
    return std::pair(name.find(typed) == std::string_view::npos, edit_distance(typed, name));
  };
  return fmt::format("Did you mean '{}'? The choices are: {}.",
                     *std::ranges::min_element(known, {}, remoteness), fmt::join(known, ", "));
}

}  // namespace centerburst
