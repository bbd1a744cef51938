#pragma once

#include <deque>

#include "datasets/raw_array.hpp"
#include "pipeline/job/task.hpp"

namespace centerburst {

/// What making the tables showed.
struct TableReport {
  ValidationTally validation;
  std::vector<std::string> warnings;
};

/// A job's side inputs. Each is made once, before the first tile, and kept in memory if there is
/// room and else in a scratch file, from which each tile takes the rows that it needs.
class Tables {
 public:
  /// Shares the budget out between the tables and all tasks, or refuses it.
  Tables(const Setting& setting, const std::vector<Task*>& later_tasks);

  /// What the tables and the stages' own leave of the budget.
  [[nodiscard]] const MemoryBudget& budget() const { return budget_; }
  /// Null if no table needs a backend.
  [[nodiscard]] Task* first_task() { return tasks_.empty() ? nullptr : &tasks_.front(); }
  /// Serves any number of threads, for the tables that are made.
  [[nodiscard]] TableReader reader() const;

  TableReport make(const Workplace& workplace);

 private:
  [[nodiscard]] RawArray rows_of(Index number, const Box& place) const;
  void copy_map(const TablePlan& table, const Workplace& workplace) const;
  void restore(const TablePlan& table, Task& task, const Workplace& workplace,
               TableReport& report) const;

  const OpenedInput& input_;
  MemoryBudget budget_;
  /// For the tables that have a plan.
  std::deque<Task> tasks_;
  std::vector<bool> is_in_memory_;
  std::deque<File> files_;
};

}  // namespace centerburst
