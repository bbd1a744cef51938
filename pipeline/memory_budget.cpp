#include "pipeline/memory_budget.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace centerburst {

Index MemoryBudget::left() const {
  return static_cast<Index>(std::min(run_->get<double>("memory_mb"), 0x1p40) * mebibyte) - taken_;
}

void MemoryBudget::require(Index bytes, std::string_view purpose, Index allowance) const {
  if (bytes <= left()) return;
  const Index needed_mb = ceil_div(taken_ + bytes + allowance, mebibyte);
  try {
    run_->reject(
        "memory_mb",
        fmt::format("is {:g}, and {}{} needs {} MB. Raise it to that or more.",
                    run_->get<double>("memory_mb"), purpose,
                    allowance > 0 ? ", with room for the rest of the run," : "", needed_mb));
  } catch (const Error& refusal) {
    throw BudgetError(refusal, needed_mb);
  }
}

}  // namespace centerburst
