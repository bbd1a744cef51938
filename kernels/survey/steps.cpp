#include "kernels/survey/steps.hpp"

#include <algorithm>

#include "kernels/survey/job.hpp"

namespace centerburst::survey {

std::vector<Jobs> list_steps(const Work& work) {
  const Tasks& tasks = work.tasks;
  const int sweeps = work.spectra.sweeps;
  std::vector<Jobs> steps{{Step::begin, sweeps}};
  const auto add = [&](std::initializer_list<Jobs> more) { steps.insert(steps.end(), more); };
  if (tasks.finds_outliers) add({{Step::compare, work.voters()}, {Step::count_votes, 1}});
  if (tasks.finds_shifts) {
    add({{Step::add_up_cluster, sweeps * work.clusters.pixels},
         {Step::match_first, sweeps},
         {Step::centre, tasks.directions}});
    // Weak sweeps that the first round could not place get a sharper template in the second.
    for (int round = 0; round < 2 && sweeps > 2 * tasks.directions; ++round)
      add({{Step::add_up_template, tasks.directions * work.clusters.pixels},
           {Step::match_others, sweeps},
           {Step::centre, tasks.directions}});
  }
  if (work.means.bins != nullptr) add({{Step::add_up_directions, work.spectra.pixels}});
  if (tasks.finds_slips)
    add({{Step::propose_slips, work.transformed().sweeps},
         {Step::reconsider_slips, work.transformed().sweeps},
         {Step::settle_slips, work.transformed().sweeps}});
  add({{Step::conclude, 1}});
  return steps;
}

Index scratch_bytes(const Work& work) {
  const Tasks& tasks = work.tasks;
  return round_up(
      std::max({tasks.finds_outliers ? SweepComparison<Alone>::scratch_bytes(work) : 0,
                tasks.finds_shifts ? ShiftSearch<Alone>::scratch_bytes : 0,
                tasks.finds_slips ? SlipSearch<Alone>::scratch_bytes(work.spectra) : 0}),
      cache_line_bytes);
}

void take_steps(const Work& work, std::span<const Jobs> steps, std::byte* scratch, ThreadPool* pool,
                FunctionRef<void()> before_job) {
  const Index bytes = scratch_bytes(work);
  for (const Jobs& jobs : steps) {
    const bool is_long = jobs.step != Step::begin || work.tasks.measures_noise;
    const Index workers = pool != nullptr && is_long
                              ? std::min({pool->workers(), most_host_jobs, Index{jobs.count}})
                              : 1;
    const auto run = [&](Index worker) {
      for (Index job = worker; job < jobs.count; job += workers) {
        before_job();
        do_job<Alone>(work, jobs.step, static_cast<int>(job), scratch + worker * bytes);
      }
    };
    workers > 1 ? pool->on_each_worker(workers, run) : run(0);
  }
}

}  // namespace centerburst::survey
