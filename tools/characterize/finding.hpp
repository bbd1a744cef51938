#pragma once

#include <optional>
#include <string>
#include <vector>

namespace centerburst::characterize {

enum class Status {
  estimated,
  /// The data show that no correction is needed.
  not_needed,
  /// The data cannot tell.
  refused,
  /// The config has it already, or it was not asked for.
  skipped
};

/// What was learnt about one property of the instrument.
struct Finding {
  Status status;
  /// The result or the cause, in sentences.
  std::string text;
  std::vector<std::string> warnings = {};
};

/// A finding, with the numbers if there are any.
template <class Value>
struct Result {
  Finding finding;
  std::optional<Value> value = {};
};

struct Estimate {
  double value;
  /// One standard deviation.
  double uncertainty;
};

}  // namespace centerburst::characterize
