#pragma once

#include "core/error.hpp"
#include "core/options.hpp"

namespace centerburst {

/// A refusal of `run.memory_mb`, for a caller that has only passed on a part of its own.
class BudgetError : public Error {
 public:
  BudgetError(const Error& refusal, Index needed_mb) : Error(refusal), needed_mb_(needed_mb) {}

  [[nodiscard]] Index needed_mb() const { return needed_mb_; }

 private:
  Index needed_mb_;
};

/// `run.memory_mb`, less what is already spoken for.
class MemoryBudget {
 public:
  /// `run` must outlive this.
  explicit MemoryBudget(const Options& run, Index taken = 0) : run_(&run), taken_(taken) {}

  [[nodiscard]] Index left() const;

  /// Refuses a budget that cannot hold what `purpose` needs.
  /// The advice adds `allowance`, for what cannot be counted yet.
  void require(Index bytes, std::string_view purpose, Index allowance = 0) const;

 private:
  const Options* run_;
  Index taken_;
};

}  // namespace centerburst
