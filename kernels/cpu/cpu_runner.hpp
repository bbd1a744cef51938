#pragma once

#include <optional>

#include "core/backend.hpp"
#include "kernels/cpu/pixel_transform.hpp"

namespace centerburst::cpu {

/// Takes one pixel at a time through the whole chain.
class CpuRunner final : public Runner {
 public:
  explicit CpuRunner(const PreparedProgram& prepared);

  /// What a runner allocates, beside its PixelTransform.
  static Index bytes(const Program& program, const Chain& chain);

  RunnerSeconds run(const Batch& batch) override;

 private:
  struct Found {
    Index zpd;
    std::uint32_t flags;
  };

  void restore_rows(const std::byte* rows, Index count, const Batch& batch, Index first_pixel);
  Found restore(const std::byte* samples, float* output, const Lookahead& ahead);
  SampleRow widen(const std::byte* samples);
  void run_head(Found& found);
  void apply_window(const WeightStep& step, Index zpd);
  void find_zpd(const op::FindZpd& find, const SampleRow& row, const RowStats& whole, double mean,
                Found& found) const;

  const PreparedProgram& prepared_;
  const Program& program_;
  const Chain& chain_;
  /// Null if the samples have to be widened to float64.
  const SampleKernels* direct_kernels_ = nullptr;
  double saturation_level_;
  AlignedArray<double> wide_;
  HostBuffer rows_;
  std::optional<PixelTransform> transform_;
};

}  // namespace centerburst::cpu
