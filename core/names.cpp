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
  constexpr std::size_t shortest_abbreviation = 3;
  const auto remoteness = [&](std::string_view name) {
    const bool is_part =
        std::min(typed.size(), name.size()) >= shortest_abbreviation &&
        (name.find(typed) != std::string_view::npos || typed.find(name) != std::string::npos);
    return std::pair(!is_part, edit_distance(typed, name));
  };
  const std::string_view nearest = std::ranges::min(known, {}, remoteness);
  const auto [is_other_word, edits] = remoteness(nearest);
  // In so short a word, another initial makes another word, as in gpu and cpu.
  const bool could_be_typo =
      edits < typed.size() && (typed.size() > shortest_abbreviation || typed[0] == nearest[0]);
  const bool is_near =
      !is_other_word || (could_be_typo && 3 * edits <= std::max(typed.size(), nearest.size()) + 2);
  return fmt::format("{}The choices are: {}.",
                     is_near ? fmt::format("Did you mean '{}'? ", nearest) : "",
                     fmt::join(known, ", "));
}

}  // namespace centerburst
