#pragma once

#include "bindings/cpp/plan_succession.hpp"
#include "core/process_bound.hpp"
#include "pipeline/live/frame_collector.hpp"
#include "pipeline/live/frame_counter.hpp"
#include "pipeline/live/running_mean.hpp"

namespace centerburst {

/// What a centerburst::Live holds, and its functions of the same names.
class LiveEngine {
 public:
  LiveEngine(const Recipe& recipe, Camera camera, Live::Handler handler);
  ~LiveEngine();

  bool push(const ConstArray& frames, std::span<const FrameStamp> stamps);
  /// In an array for `push`, which it checks.
  [[nodiscard]] Index count_frames(const ConstArray& frames) const;
  void abandon_sweep();
  void abandon_cube();
  void finish();
  Index update(const Recipe& recipe);

  [[nodiscard]] LiveCounts counts() const { return queue_->counts(); }
  [[nodiscard]] const Products& products() const { return plans_.products(); }
  [[nodiscard]] Validation validation() const;
  /// With all warnings.
  [[nodiscard]] CheckList checks() const;
  /// Only for the handler: the plan of its delivery.
  [[nodiscard]] const engine::Plan& restored_last() const { return last_variant().plan->plan; }

 private:
  [[nodiscard]] std::vector<LiveSlot> make_slots() const;
  [[nodiscard]] std::unique_ptr<FrameCollector> make_collector() const;
  void require_health() const;
  bool consume(LiveSlot& slot);
  void restore(std::shared_ptr<const LivePlan> recipe, const LiveSlot& slot);
  [[nodiscard]] const LivePlan::Variant& last_variant() const {
    return last_plan_->for_sweep(last_sweep_);
  }

  Camera camera_;
  FrameFormat format_;
  FrameCounter counter_;
  std::mutex updating_;
  PlanSuccession plans_;
  Live::Handler handler_;
  std::optional<RunningMean> mean_;

  /// Held while a runner works, and for the three below.
  mutable std::mutex running_;
  std::shared_ptr<const LivePlan> last_plan_;
  Index last_sweep_ = 0;
  Index last_lost_frames_ = 0;

  std::unique_ptr<FrameCollector> collector_;
  /// Last, so that its thread ends first.
  ProcessBound<LiveQueue> queue_;
};

}  // namespace centerburst
