#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.hpp"
#include "stages/side_inputs.hpp"

namespace centerburst {

class ReferenceContext;
struct ReferencePixel;

/// Gives what the earlier stages leave.
struct Upstream {
  ReferencePixel operator()(const Shape& position) const;
  /// A pixel of that one sample. Only stages that act on single readings may have come earlier.
  [[nodiscard]] ReferencePixel reading(const Shape& position, Index sample) const;

  ReferenceContext* context;
  FunctionRef<ReferencePixel(const Shape&, std::optional<Index> sample)> evaluate;
};

/// A stage bound to its options and its input. Immutable.
class Stage {
 public:
  virtual ~Stage() = default;

  /// Evaluates the stage's formula in float64. Shares no arithmetic with the fast backends.
  [[nodiscard]] virtual ReferencePixel evaluate(const Shape& position,
                                                const Upstream& upstream) const = 0;
  /// Appends the ops with which the fast backends do the same.
  virtual void lower(std::vector<Op>& ops) const = 0;
  /// The memory that `evaluate` takes at its peak, beside the pixel that it is given.
  [[nodiscard]] virtual Index reference_bytes() const = 0;
  /// Advice that depends on where the ZPD turns out to be.
  [[nodiscard]] virtual std::optional<std::string> warning(Index /*zpd*/) const { return {}; }
};

/// A stage that needs no pixel but its own.
class PixelStage : public Stage {
 public:
  [[nodiscard]] ReferencePixel evaluate(const Shape& position,
                                        const Upstream& upstream) const final;

 private:
  virtual void apply(ReferencePixel& pixel) const = 0;
};

/// A kind of stage: an entry of the registry.
struct StageType {
  std::string_view name;
  std::string_view summary;
  std::vector<OptionSpec> options;
  /// Stages that must not come earlier than this one.
  std::vector<std::string_view> precedes = {};
  /// Stages that must not come later.
  std::vector<std::string_view> follows = {};
  /// Unless it is empty, the only stages that may come earlier.
  std::vector<std::string_view> follows_only = {};
  /// Stages without which this one cannot work.
  std::vector<std::string_view> needs = {};
  /// Stages whose work this one does.
  std::vector<std::string_view> replaces = {};
  bool needs_zpd = false;
  bool needs_real_samples = false;
  bool at_most_once = false;
  bool ends_chain = false;
  /// The mistake by which it leaves no pixel a value, if there is one.
  std::string_view gives_nan_if = {};
  /// Tells the earlier stages what this one needs of them, before any is made.
  void (*announce)(const Options& options, Signal& signal) = nullptr;
  /// Checks the options against `signal`, which it turns from the stage's input into its output.
  std::unique_ptr<Stage> (*make)(const Options& options, Signal& signal, SideInputs& side_inputs);
};

template <class ConcreteStage>
std::unique_ptr<Stage> make_stage(const Options& options, Signal& signal, SideInputs& side_inputs) {
  if constexpr (std::is_constructible_v<ConcreteStage, const Options&, Signal&, SideInputs&>) {
    return std::make_unique<ConcreteStage>(options, signal, side_inputs);
  } else {
    return std::make_unique<ConcreteStage>(options, signal);
  }
}

}  // namespace centerburst
