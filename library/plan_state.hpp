#pragma once

#include <deque>

#include "centerburst/plan.hpp"
#include "kernels/cuda/device.hpp"
#include "library/execution.hpp"
#include "library/pass.hpp"
#include "library/recipe_sources.hpp"

namespace centerburst {

/// What a Plan holds.
struct PlanState {
  /// `given` is the recipe's config, perhaps changed.
  PlanState(const Recipe& recipe, Config given, const ArrayInfo& array, const Execution& execution);
  PlanState(const PlanState&) = delete;
  PlanState& operator=(const PlanState&) = delete;

  Processor processor;
  Config config;
  Layout input;
  JobPlan job;
  /// By their numbers, in the memory that the backend computes in.
  std::vector<HostBuffer> tables;
  /// The first is always there.
  std::optional<Pass> spectra;
  std::optional<Pass> noise;
  std::optional<Pass> phase;
  Products products;

 private:
  [[nodiscard]] Pass prepare(const CubePlan& plan, const Shape& stored) const;
  void make_tables(const RecipeSources& sources);
  template <class T>
  void keep(const std::vector<T>& rows);
};

/// Refuses a layout that holds no samples.
ArrayInfo describe_input(const Layout& layout);

}  // namespace centerburst
