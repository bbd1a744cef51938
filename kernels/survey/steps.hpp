#pragma once

#include <span>
#include <vector>

#include "core/thread_pool.hpp"
#include "kernels/survey/work.hpp"

namespace centerburst::survey {

/// The jobs of a step are independent, and a step needs all earlier ones.
enum class Step {
  begin,
  compare,
  count_votes,
  add_up_cluster,
  match_first,
  centre,
  add_up_template,
  match_others,
  add_up_directions,
  propose_slips,
  reconsider_slips,
  settle_slips,
  conclude,
};

struct Jobs {
  Step step;
  int count;
};

std::vector<Jobs> list_steps(const Work& work);

/// What one job may use while it runs.
Index scratch_bytes(const Work& work);

/// So many jobs run at once on the host.
inline constexpr Index most_host_jobs = 8;

/// `scratch` has room for each of those, or for one without a pool. `before_job` may throw to end
/// the work.
void take_steps(const Work& work, std::span<const Jobs> steps, std::byte* scratch, ThreadPool* pool,
                FunctionRef<void()> before_job);

/// A team of one thread.
struct Alone {
  static void sync() {}
  static bool is_leader() { return true; }

  template <class Body>
  static void each(int count, const Body& body) {
    for (int i = 0; i < count; ++i) body(i);
  }

  template <class T, class Combine>
  static T reduce(T value, const Combine& /*combine*/) {
    return value;
  }
};

}  // namespace centerburst::survey
