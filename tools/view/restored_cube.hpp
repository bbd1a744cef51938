#pragma once

#include "pipeline/runner.hpp"
#include "tools/results/result_arrays.hpp"
#include "tools/view/granted_files.hpp"
#include "tools/view/shown_cube.hpp"

namespace centerburst::view {

/// What one recipe makes of the input. On a GPU that has room, the whole cube is restored there and
/// stays. Otherwise tiles are restored as they are asked for, until the checks' run keeps them all.
class RestoredCube final : public ShownCube {
 public:
  /// The plan's motion is known, and it has the recipe's share of the memory as `run.memory_mb`.
  /// `files` must outlive this.
  RestoredCube(std::unique_ptr<const OpenedInput> input, BackendKind backend, GrantedFiles& files,
               const Monitor& monitor);

  [[nodiscard]] const OpenedInput& input() const { return *input_; }

  [[nodiscard]] const ResultFacts& facts() const override { return facts_; }
  [[nodiscard]] std::vector<Json::Member> particulars() const override;
  [[nodiscard]] std::unique_ptr<const ResultTiles> few_tiles() const override;
  [[nodiscard]] Json trace(const Shape& position, Index sweep, Payload& payload) const override;
  [[nodiscard]] std::unique_ptr<const ResultTiles> all_tiles(Part part,
                                                             const Monitor& monitor) override;
  [[nodiscard]] bool is_resident() const override { return files_.has_room_for(input_->config); }
  [[nodiscard]] Json check(const Monitor& monitor) override;

 private:
  void prepare(const Monitor& monitor);
  /// The spectra come with their flags and ZPDs.
  ResultArrays::Arrays allocate(Part part, Memory memory, ArraySink& sink) const;
  [[nodiscard]] const HeldArray* input_on_gpu() const;
  void restore_on_gpu(Part part, const HeldArray& input);

  std::unique_ptr<const OpenedInput> input_;
  engine::Plan& plan_ = *input_->plan;
  GrantedFiles& files_;
  ResultFacts facts_;
  /// Without values for a part that is not kept.
  ByPart<ResultArrays::Arrays> kept_;
  bool is_gpu_full_ = false;
  std::optional<Json> findings_;
};

}  // namespace centerburst::view
