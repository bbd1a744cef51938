#pragma once

#include <functional>

#include "pipeline/correlation/image.hpp"
#include "pipeline/job_plan.hpp"

namespace centerburst {

/// Where the frames come from. Threads may call all three at once.
struct FrameSupply {
  /// A box of the input.
  std::function<std::vector<double>(const Box&)> samples;
  /// The same box of a map, repeated to the input's shape.
  std::function<std::vector<double>(const Feed&, const Box&)> map;
  /// Is told how many more frames are done. It may throw to end the work.
  std::function<void(Index)> advance;
};

struct RegistrationMeans {
  BackendKind backend;
  Index workers;
  /// For all workers. One runs in any case, on a few megabytes.
  Index bytes;
  /// What each worker's reads take of that.
  Index supply_bytes;
  /// Each worker calls it first.
  std::function<void()> enter;
};

/// What the calls of FrameSupply::advance add up to.
Index frames_to_register(const JobPlan& plan);

/// Measures the offsets that `plan.pending` asks for. They do not depend on the workers or bytes.
Constants<double> register_frames(const JobPlan& plan, const FrameSupply& supply,
                                  const RegistrationMeans& means);

}  // namespace centerburst
