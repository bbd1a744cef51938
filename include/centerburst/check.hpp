#pragma once

#include <optional>
#include <string>

namespace centerburst {

/// Whether a measurement and its config make sense in one respect. docs/checks.md lists them.
struct Check {
  enum class Status { passed, failed, skipped };

  std::string name;
  Status status = Status::skipped;
  /// What was measured, and where it starts to fail. Empty if it was skipped.
  std::optional<double> value = {};
  std::optional<double> limit = {};
  /// If it failed: what was seen, the likely cause and the remedy. It is among the warnings too.
  std::string warning = {};
};

}  // namespace centerburst
