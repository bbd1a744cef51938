#pragma once

#include <functional>
#include <memory>

#include "centerburst/callback.hpp"
#include "core/array_info.hpp"
#include "core/options.hpp"
#include "kernels/survey/work.hpp"
#include "stages/signal.hpp"

namespace centerburst {

/// What a chain of stages is run for.
enum class Product {
  spectra,
  noise,          ///< their standard error over the sweeps
  uncertainty,    ///< that, with the noise of the views or the background
  survey,         ///< the complex spectra from which a survey judges the sweeps
  zpd,            ///< the ZPD alone
  phase_segment,  ///< P, the transform from which the phase is taken
  phase,          ///< the argument of P
};

/// One or two sources, of which so much counts.
struct SourceShare {
  const Options* source;
  double share;
};
using SourceMix = std::vector<SourceShare>;

/// What the input is compared with. A ratio's background counts as the hot view.
enum class ViewRole { hot, cold };

/// A request to measure how the scene moves from frame to frame.
struct MotionRequest {
  /// Whether the frames are a push-broom's, or else a staring camera's.
  bool is_scan;
  /// The key that gives the offsets instead.
  std::string_view remedy;
  /// Whether to measure as release 0.1.0 did, unless that loses a frame.
  bool tries_key_frames;
};

/// What a stage can ask of the plan while it is made. A source whose shape does not fit is refused.
class StageContext {
 public:
  virtual ~StageContext() = default;

  [[nodiscard]] virtual Product product() const = 0;
  /// Whether the chain runs on a source, such as a background, and not on the input.
  [[nodiscard]] virtual bool is_on_source() const = 0;
  /// Whether results will be compared with the reference.
  [[nodiscard]] virtual bool is_validated() const = 0;
  [[nodiscard]] virtual const ArrayInfo& input() const = 0;
  [[nodiscard]] virtual const Options& input_section() const = 0;
  [[nodiscard]] virtual const Options& instrument() const = 0;
  /// The options of the config's stage of that name, or null.
  [[nodiscard]] virtual const Options* find_stage(std::string_view name) const = 0;
  /// Whether such a stage comes before the one that asks.
  [[nodiscard]] virtual bool comes_after(std::string_view name) const = 0;

  /// A source's values as they are: one for each pixel or, if allowed, for each sample.
  virtual TableSlot map(const Options& source, bool may_vary_with_opd) = 0;
  /// One value for each position in `pixels`.
  virtual TableSlot computed_map(const Shape& pixels,
                                 std::function<double(const Shape&)> value) = 0;
  /// The number of each pixel's path among the signal's, or no table if there is only one.
  virtual TableSlot path_numbers() = 0;
  /// What a source of interferograms becomes in the earlier stages. For a ZPD the stage that asks
  /// is among them, and for a phase segment all up to `fft`. The pixels inherit the source's
  /// flags; with its ZPD, only `no_burst`.
  virtual TableSlot restored(const Options& source, Product product) = 0;

  /// The same for spectra that the input is compared with.
  virtual TableSlot restored_view(const SourceMix& mix, ViewRole role) = 0;

  /// What is to be decided about the sweeps of the array that the chain reads, before it runs.
  virtual survey::Tasks& survey_tasks() = 0;

  [[nodiscard]] virtual ArrayInfo describe(const Options& source) const = 0;
  /// The coordinates of a source with one axis, in cm^-1. Empty if it has none.
  [[nodiscard]] virtual std::vector<double> wavenumbers(const Options& source) const = 0;
  /// All numbers of a source, two for each complex value.
  [[nodiscard]] virtual std::vector<double> values(const Options& source) const = 0;
  /// Null until the frames have been read; the stages are then made again.
  virtual std::shared_ptr<const Motion> measured_motion(const MotionRequest& request) = 0;

  [[nodiscard]] virtual std::shared_ptr<const Callback> callback(const Options& stage) const = 0;

  /// Counts the stage's own tables against the memory budget, before they are made.
  virtual void reserve(Index bytes) = 0;

  /// Makes the stage's tables once, however many of a plan's chains have the stage. Tables
  /// that depend on a `subject` are made once for each.
  template <class Make>
  auto once(const Make& make, const void* subject = nullptr) {
    using Tables = const decltype(make());
    std::shared_ptr<const void>& kept = kept_for_stage(subject);
    if (!kept) kept = std::shared_ptr<Tables>(new Tables(make()));
    return std::static_pointer_cast<Tables>(kept);
  }

 private:
  virtual std::shared_ptr<const void>& kept_for_stage(const void* subject) = 0;
};

}  // namespace centerburst
