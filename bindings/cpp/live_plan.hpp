#pragma once

#include "bindings/cpp/array_plan.hpp"
#include "centerburst/live.hpp"

namespace centerburst {

/// What all recipes of a Live have in common.
struct Camera {
  /// Checks the options, and raises `sweeps` to the recipe's directions where each is delivered.
  Camera(const Recipe& recipe, Layout layout, const LiveOptions& given, const Execution& processor,
         Validate mode);

  Layout frame;
  LiveOptions options;
  Execution execution;
  Validate validate;
};

/// Zeroed, so that its pages are there before the first frame, and pinned for a GPU.
HostBuffer make_live_buffer(const PlanState& plan, Index bytes);

bool operator==(const Layout& a, const Layout& b);
bool operator==(const Products& a, const Products& b);

/// The arrays that are delivered.
class ResultBuffers {
 public:
  explicit ResultBuffers(const PlanState& plan);

  [[nodiscard]] const Products& products() const { return products_; }
  [[nodiscard]] const Results& results() const { return results_; }

 private:
  std::optional<Array> add(const PlanState& plan, const std::optional<Layout>& layout);

  Products products_;
  std::vector<HostBuffer> buffers_;
  Results results_;
};

/// One recipe of a Live, ready to run.
class LivePlan {
 public:
  struct Variant {
    std::unique_ptr<const PlanState> plan;
    std::unique_ptr<engine::Runner> runner = {};
    std::shared_ptr<const ResultBuffers> buffers = {};
  };

  /// Restores the sources.
  LivePlan(const Recipe& recipe, const Camera& camera);
  /// Makes the workspaces. It shares the arrays of an earlier plan that are like its own, since the
  /// two never run at once.
  void make_runners(const LivePlan* earlier);

  /// There are several if each sweep is delivered, and they have different views.
  [[nodiscard]] const Variant& for_sweep(Index sweep) const {
    return variants_[sweep % variants_.size()];
  }
  [[nodiscard]] const PlanState& first() const { return *variants_.front().plan; }

 private:
  void add_sweeps(const Recipe& recipe, const Config& config, ArrayInfo cube, const Camera& camera);

  std::vector<Variant> variants_;
};

/// Refuses a plan for which the frames would have to be collected in another way.
void require_same_frames(const PlanState& earlier, const PlanState& later);

}  // namespace centerburst
