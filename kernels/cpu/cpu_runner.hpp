#pragma once

#include <deque>

#include "core/function_ref.hpp"
#include "kernels/cpu/chain_runner.hpp"
#include "kernels/cpu/prepared_schedule.hpp"

namespace centerburst::cpu {

class CpuRunner final : public TileRunner, private Executor {
 public:
  CpuRunner(const PreparedSchedule& prepared, const Shape& tile);

  /// What a runner allocates whatever its tile, beside its ChainRunners.
  static Index bytes(const Schedule& schedule);

  RunnerSeconds run(const Batch& batch) override;

 private:
  void run_head(const Head& head, const Rows& rows) override;
  void run_chain(const ChainJob& job) override;
  void run_step(const ValueStep& step, const step::Values& values) override;
  void run_correlation(Images<const float> input, Images<float> output, Index count) override;

  [[nodiscard]] Residence residence() const override { return {}; }

  /// Hands on the pixels as rows, a few at a time if they come as frames.
  void for_each_slice(const Rows& rows, FunctionRef<void(const Rows&)> visit);

  const SimdKernels& kernels_;
  HostBuffer workspace_;
  Relay relay_;
  AlignedArray<double> head_scratch_;
  Index pixels_per_gather_;
  HostBuffer gathered_;
  std::deque<ChainRunner> chains_;
  std::unique_ptr<Correlator> correlator_;
};

}  // namespace centerburst::cpu
