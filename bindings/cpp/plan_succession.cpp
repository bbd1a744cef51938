#include "bindings/cpp/plan_succession.hpp"

#include <algorithm>

namespace centerburst {

PlanSuccession::PlanSuccession(std::shared_ptr<const LivePlan> first) { add(std::move(first)); }

Index PlanSuccession::add(std::shared_ptr<const LivePlan> plan) {
  const Products& products = plan->first().products;
  auto kept = std::ranges::find(kept_products_, products);
  if (kept == kept_products_.end()) kept = kept_products_.insert(kept, products);
  // Declared before the lock, so that what it takes is freed after that.
  std::list<Entry> outside{{std::move(plan), 0, &*kept}};
  const std::scoped_lock lock(mutex_);
  if (!entries_.empty()) {
    outside.front().number = entries_.back().number + 1;
    if (!entries_.back().is_reserved)
      outside.splice(outside.end(), entries_, std::prev(entries_.end()));
  }
  entries_.splice(entries_.end(), outside, outside.begin());
  return entries_.back().number;
}

Index PlanSuccession::reserve() {
  const std::scoped_lock lock(mutex_);
  entries_.back().is_reserved = true;
  return entries_.back().number;
}

std::shared_ptr<const LivePlan> PlanSuccession::take(Index number) {
  std::list<Entry> outside;
  const std::scoped_lock lock(mutex_);
  outside.splice(outside.end(), entries_, entries_.begin(),
                 std::ranges::find(entries_, number, &Entry::number));
  return entries_.front().plan;
}

std::shared_ptr<const LivePlan> PlanSuccession::latest() const {
  const std::scoped_lock lock(mutex_);
  return entries_.back().plan;
}

const Products& PlanSuccession::products() const {
  const std::scoped_lock lock(mutex_);
  return *entries_.back().products;
}

}  // namespace centerburst
