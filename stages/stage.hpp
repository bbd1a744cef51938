#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.hpp"
#include "kernels/op.hpp"
#include "stages/stage_context.hpp"
#include "stages/typed_field.hpp"

namespace centerburst {

class ReferenceContext;
struct ReferencePixel;

/// Gives what the earlier stages leave.
struct Upstream {
  ReferencePixel operator()(const Shape& position) const;
  /// A pixel of only these samples. Only stages that act on single readings may have come earlier.
  [[nodiscard]] ReferencePixel readings(const Shape& position, IndexRange samples) const;

  ReferenceContext* context;
  FunctionRef<ReferencePixel(const Shape&, std::optional<IndexRange> samples)> evaluate;
};

/// A stage bound to its options and its input. Immutable.
class Stage {
 public:
  virtual ~Stage() = default;

  /// Evaluates the stage's formula in float64. Shares no arithmetic with the fast backends.
  [[nodiscard]] virtual ReferencePixel evaluate(const Shape& position,
                                                const Upstream& upstream) const = 0;
  /// Appends the ops with which the fast backends do the same. They may point into this stage.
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

/// Checks the options against `signal`, which it turns from the stage's input into its output.
using StageMaker = std::unique_ptr<Stage> (*)(const Options& options, Signal& signal,
                                              StageContext& context);

/// A kind of stage: an entry of the registry.
struct StageType {
  std::string_view name;
  std::string_view summary;
  std::vector<OptionSpec> options;
  /// Stages that must not come earlier than this one.
  std::vector<std::string_view> precedes = {};
  /// Stages that must not come later.
  std::vector<std::string_view> follows = {};
  /// Stages without which this one cannot work.
  std::vector<std::string_view> needs = {};
  /// Stages whose work this one does.
  std::vector<std::string_view> replaces = {};
  /// Whether it treats each of the detector's readings alone. Only such stages may come before one
  /// that follows a moving scene.
  bool acts_on_readings = false;
  bool follows_motion = false;
  bool needs_zpd = false;
  bool needs_real_samples = false;
  bool at_most_once = false;
  bool ends_chain = false;
  /// The mistake by which it leaves no pixel a value, if there is one.
  std::string_view gives_nan_if = {};
  StageMaker make;
  /// For a stage that has more to do directly before `fft`, or directly after it. They may give
  /// null.
  StageMaker make_before_fft = nullptr;
  StageMaker make_after_fft = nullptr;
};

/// Each stage's file defines this for its struct in centerburst/stages.hpp, which registers it.
template <class Typed>
StageType describe_stage();

template <class ConcreteStage>
std::unique_ptr<Stage> make_stage(const Options& options, Signal& signal, StageContext& context) {
  if constexpr (std::is_constructible_v<ConcreteStage, const Options&, Signal&, StageContext&>) {
    return std::make_unique<ConcreteStage>(options, signal, context);
  } else {
    return std::make_unique<ConcreteStage>(options, signal);
  }
}

}  // namespace centerburst
