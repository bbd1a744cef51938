#pragma once

#include "pipeline/config/config.hpp"
#include "tools/restore/restore_file.hpp"
#include "tools/restore/summary.hpp"

namespace centerburst {

/// What became of one file.
struct Outcome {
  /// Plain data, which ranks exchange as bytes.
  struct Facts {
    /// Empty if it failed.
    std::optional<Summary::Status> status;
    ErrorKind failure = ErrorKind::other;
    Index pixels = 0;
    Index flagged = 0;
    Validation validation = {};
  };

  std::string input;
  std::string output;
  Facts facts = {};
  /// The error, or else the warnings, a line each.
  std::string remarks = {};
  /// Unless it failed.
  Json checks = {};
};

struct CampaignSummary {
  std::vector<Outcome> outcomes;
  /// Empty if no file could be planned.
  std::string backend;
  Index ranks;
  double seconds;

  [[nodiscard]] Index count(std::optional<Summary::Status> status) const;
  [[nodiscard]] Json to_json() const;
};

/// Restores every file, each rank its share. A file that fails does not stop the others. All ranks
/// call it, and get the summary.
CampaignSummary run_campaign(const Config& config, const std::vector<std::filesystem::path>& files,
                             const RestoreOptions& options);

}  // namespace centerburst
