#pragma once

#include <mutex>

#include "pipeline/job/tables.hpp"

namespace centerburst {

/// The tasks and tables that restore inputs of one kind. Several files may use it at once.
class PreparedJob {
 public:
  struct Step {
    Part part;
    Task task;
  };

  /// Fits all into the budget, or refuses it. Starts no work.
  explicit PreparedJob(const Setting& setting);

  [[nodiscard]] const Setting& setting() const { return setting_; }
  /// The spectra, and then any others.
  std::deque<Step>& steps() { return steps_; }
  [[nodiscard]] const Tables& tables() const { return tables_; }
  /// The most that it takes of the budget.
  [[nodiscard]] Index bytes() const;

  /// Lets a GPU start while the caller prepares files.
  void warm_up();
  /// Only the first call works. The others wait, and give or throw the same.
  const TableReport& make_tables(const Workplace& workplace);

 private:
  std::vector<Task*> add_steps();

  Setting setting_;
  std::deque<Step> steps_;
  Tables tables_;
  std::mutex mutex_;
  std::optional<TableReport> report_;
  std::exception_ptr failure_;
};

}  // namespace centerburst
