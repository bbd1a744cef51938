#include "cli/campaign_text.hpp"

#include <fmt/format.h>

#include <map>
#include <sstream>

#include "core/timing.hpp"

namespace centerburst::cli {

std::string campaign_text(const CampaignSummary& summary) {
  constexpr std::size_t most_listed = 50;
  std::string text;
  Validation validation;
  for (const auto& [input, output, facts, remarks, checks] : summary.outcomes) {
    validation.pixels += facts.validation.pixels;
    validation.largest_error = std::max(validation.largest_error, facts.validation.largest_error);
    if (!facts.status) {
      text += fmt::format("{:<12}{}: {}\n", "failed", input, remarks);
    } else if (summary.outcomes.size() <= most_listed) {
      text += fmt::format(
          "{:<12}{} -> {}{}\n", to_string(*facts.status), input, output,
          facts.flagged > 0 ? fmt::format(", {} of {} pixels flagged", facts.flagged, facts.pixels)
                            : "");
    }
  }
  std::vector<std::string> counts;
  for (const auto status :
       {Summary::Status::done, Summary::Status::skipped, Summary::Status::checked}) {
    if (summary.count(status) > 0)
      counts.push_back(fmt::format("{} {}", summary.count(status), to_string(status)));
  }
  counts.push_back(fmt::format("{} failed", summary.count({})));
  text += fmt::format("{:<12}{}\n", "files", fmt::join(counts, ", "));
  if (!summary.backend.empty())
    text += fmt::format("{:<12}{}{}\n", "backend", summary.backend,
                        summary.ranks > 1 ? fmt::format(", {} ranks", summary.ranks) : "");
  if (validation.pixels > 0)
    text += fmt::format("{:<12}passed on {} pixels: largest error {:.1e}\n", "validation",
                        validation.pixels, validation.largest_error);
  return text + fmt::format("{:<12}{}\n", "time", format_seconds(summary.seconds));
}

std::string campaign_warnings(const CampaignSummary& summary) {
  std::map<std::string, std::vector<std::string_view>> files_by_warning;
  for (const Outcome& outcome : summary.outcomes) {
    std::istringstream lines(outcome.facts.status ? outcome.remarks : "");
    for (std::string line; std::getline(lines, line);)
      files_by_warning[line].emplace_back(outcome.input);
  }
  std::string text;
  for (const auto& [warning, files] : files_by_warning) {
    text +=
        fmt::format("restore: warning: {}{}: {}\n", files.front(),
                    files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "", warning);
  }
  return text;
}

}  // namespace centerburst::cli
