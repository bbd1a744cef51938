#include "pipeline/job/prepared_job.hpp"

namespace centerburst {

PreparedJob::PreparedJob(const Setting& setting)
    : setting_(setting), tables_(setting, add_steps()) {}

std::vector<Task*> PreparedJob::add_steps() {
  const JobPlan& plan = setting_.input.plan;
  const Shape& shape = setting_.input.cubes.input().info().shape;
  const Feed cube{{}, shape, shape};
  steps_.push_back({Part::spectra, {setting_, plan.spectra, cube, ""}});
  if (plan.noise) steps_.push_back({Part::noise, {setting_, *plan.noise, cube, "the noise"}});
  if (plan.phase)
    steps_.push_back({Part::phase, {setting_, *plan.phase, plan.phase_feed, "the phase"}});
  std::vector<Task*> tasks;
  tasks.reserve(steps_.size());
  for (Step& step : steps_) tasks.push_back(&step.task);
  return tasks;
}

Index PreparedJob::bytes() const {
  Index most = 0;
  for (const Step& step : steps_) most = std::max(most, step.task.tiling().bytes);
  return MemoryBudget(setting_.run).left() - tables_.budget().left() + most;
}

void PreparedJob::warm_up() {
  const std::scoped_lock lock(mutex_);
  if (report_ || failure_) return;
  Task* for_table = tables_.first_task();
  (for_table != nullptr ? *for_table : steps_.front().task).warm_up();
}

const TableReport& PreparedJob::make_tables(const Workplace& workplace) {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  if (report_) return *report_;
  try {
    report_ = tables_.make(workplace);
    for (Step& step : steps_) step.task.warm_up();
    return *report_;
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
}

}  // namespace centerburst
