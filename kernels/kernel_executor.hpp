#pragma once

#include <vector>

#include "kernels/backend.hpp"
#include "kernels/kernel_list.hpp"

namespace centerburst {

/// One TransformKernel's work on some rows.
struct TransformCall {
  /// Its position in the list.
  Index number;
  const TransformKernel& kernel;
  SampleRows rows;
  float* spectra;
  /// As in RowBuffers.
  bool is_last;
};

/// Takes tiles through a list of kernels. A fast backend derives from it, and says how each kind of
/// kernel runs. All addresses are those of the backend's processor.
class KernelExecutor : public Executor {
 public:
  /// What the kernels hand each other, for tiles up to that extent.
  static Index workspace_bytes(const Program& program, const KernelList& kernels,
                               const Shape& extent);

 protected:
  using Workspace = std::unique_ptr<std::byte, void (*)(std::byte*)>;

  /// `program` must outlive this. `workspace` has `workspace_bytes`, and lies in `memory`.
  KernelExecutor(const Program& program, KernelList kernels, const Shape& extent,
                 Workspace workspace, Memory memory);

  void run_kernels(const Tile& tile);

 private:
  virtual void run_samples(const SampleKernel& kernel, const SampleRows& rows,
                           const op::Store& store) = 0;
  virtual void run_lines(const LineKernel& kernel, const SampleRows& rows, void* lines) = 0;
  /// On `count` rows of `samples` numbers.
  virtual void run_map(const MapKernel& kernel, const void* input, void* output, int samples,
                       Index count) = 0;
  virtual void run_transform(const TransformCall& call) = 0;
  virtual void run_correlation(Images<const float> input, Images<float> output, Index count) = 0;
  virtual void run_rows(const RowOp& op, const RowBuffers& rows) = 0;

  void aim_views(Kernel& kernel, const Tile& tile) const;
  void run_kernel(Index number, const Tile& tile);
  void run_calls(Index number, const Tile& tile) const;
  [[nodiscard]] SampleRows sample_rows(const Kernel& kernel, Index samples, const Tile& tile) const;
  [[nodiscard]] RowBuffers row_buffers(Index number) const;

  const Program& program_;
  /// A copy of its own, whose views point into the present tile.
  KernelList kernels_;
  Workspace workspace_;
  Memory memory_;
  /// For each kernel.
  std::vector<void*> outputs_;
  /// For each level.
  std::vector<std::uint32_t*> flags_;
  std::vector<Box> regions_;
};

}  // namespace centerburst
