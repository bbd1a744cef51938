#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ops.hpp"
#include "core/options.hpp"
#include "stages/signal.hpp"

namespace centerburst {

struct ReferencePixel;

/// A stage bound to its options and its input. Immutable.
class Stage {
 public:
  virtual ~Stage() = default;

  /// Evaluates the stage's formula in float64. Shares no arithmetic with the fast backends.
  virtual void apply(ReferencePixel& pixel) const = 0;
  /// Appends the ops with which the fast backends do the same.
  virtual void lower(std::vector<Op>& ops) const = 0;
  /// The memory that `apply` takes at its peak, beside the pixel's samples.
  [[nodiscard]] virtual Index reference_bytes() const = 0;
  /// Advice that depends on where the ZPD turns out to be.
  [[nodiscard]] virtual std::optional<std::string> warning(Index /*zpd*/) const { return {}; }
};

/// A kind of stage: an entry of the registry.
struct StageType {
  std::string_view name;
  std::string_view summary;
  std::vector<OptionSpec> options;
  /// Stages that must not come earlier than this one.
  std::vector<std::string_view> precedes = {};
  /// Stages without which this one cannot work.
  std::vector<std::string_view> needs = {};
  bool needs_zpd = false;
  bool at_most_once = false;
  /// Checks the options against `signal`, which it turns from the stage's input into its output.
  std::unique_ptr<Stage> (*make)(const Options& options, Signal& signal);
};

template <class ConcreteStage>
std::unique_ptr<Stage> make_stage(const Options& options, Signal& signal) {
  return std::make_unique<ConcreteStage>(options, signal);
}

}  // namespace centerburst
