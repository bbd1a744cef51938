#pragma once

#include <list>
#include <mutex>

#include "bindings/cpp/live_plan.hpp"

namespace centerburst {

/// The plans of a Live that are still needed, by their numbers. Its lock is held only for moments,
/// and the thread that pushes frames neither allocates nor frees here.
class PlanSuccession {
 public:
  explicit PlanSuccession(std::shared_ptr<const LivePlan> first);

  /// Returns its number. It replaces a plan that no cube has asked for.
  Index add(std::shared_ptr<const LivePlan> plan);
  /// The number of the latest plan, which is then kept for the cube that begins.
  Index reserve();
  /// For the cubes in their order. It frees the plans before that one.
  std::shared_ptr<const LivePlan> take(Index number);

  [[nodiscard]] std::shared_ptr<const LivePlan> latest() const;
  /// Of the latest plan. They last as long as this does.
  [[nodiscard]] const Products& products() const;

 private:
  struct Entry {
    std::shared_ptr<const LivePlan> plan;
    Index number;
    bool is_reserved = false;
  };

  mutable std::mutex mutex_;
  std::list<Entry> entries_;
  mutable std::mutex keeping_;
  /// All different ones that have been asked for.
  mutable std::list<Products> kept_products_;
};

}  // namespace centerburst
