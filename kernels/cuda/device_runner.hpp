#pragma once

#include <deque>
#include <optional>

#include "core/function_ref.hpp"
#include "kernels/cuda/cufft_path.hpp"
#include "kernels/cuda/device_program.hpp"
#include "kernels/relay.hpp"

namespace centerburst::cuda {

class DeviceRunner final : public StreamRunner, private Executor {
 public:
  /// Takes tiles up to that extent. `program` must outlive the runner.
  DeviceRunner(const DeviceProgram& program, const Shape& tile);

  void enqueue(const Batch& batch, cudaStream_t stream) override;

 private:
  void run_head(const Head& head, const Rows& rows) override;
  void run_chain(const ChainJob& job) override;
  void run_step(const ValueStep& step, const step::Values& values) override;
  void run_correlation(Images<const float> input, Images<float> output, Index count) override;

  [[nodiscard]] Residence residence() const override { return {Memory::device, stream_}; }

  /// Hands on the pixels as rows, up to `most` at a time.
  void for_each_slice(const Rows& rows, Index most, FunctionRef<void(const Rows&)> visit);

  const DeviceProgram& program_;
  cudaStream_t stream_ = nullptr;
  DeviceArray<std::byte> workspace_;
  Relay relay_;
  /// The most pixels that the next two buffers hold.
  Index slice_pixels_;
  DeviceArray<std::byte> rows_;
  DeviceArray<double> head_scratch_;
  /// For each chain; empty for one that the fused kernel runs.
  std::deque<std::optional<CufftPath>> cufft_;
  std::unique_ptr<Correlator> correlator_;
};

}  // namespace centerburst::cuda
