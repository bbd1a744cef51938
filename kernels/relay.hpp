#pragma once

#include "core/backend.hpp"
#include "kernels/schedule.hpp"

namespace centerburst {

/// One chain's work on some rows.
struct ChainJob {
  /// A position in Schedule::chains.
  Index chain;
  Rows rows;
  TableView given_zpd;
  float* spectra;
  /// Null if there is none. It acts on `spectra` in place.
  const step::Ratio* ratio;
  /// As in step::Values.
  bool is_last;

  /// What the ratio acts on.
  [[nodiscard]] step::Values in_place(Index width) const {
    const auto numbers = static_cast<int>(width);
    return {spectra, spectra, numbers, numbers, rows.pixels, rows.flags, rows.flags, is_last};
  }
};

/// A backend's kernels. All addresses are those of its processor.
class Executor {
 public:
  virtual ~Executor() = default;
  virtual void run_head(const Head& head, const Rows& rows) = 0;
  virtual void run_chain(const ChainJob& job) = 0;
  virtual void run_step(const ValueStep& step, const step::Values& values) = 0;
  virtual void run_correlation(Images<const float> input, Images<float> output, Index count) = 0;
  [[nodiscard]] virtual Residence residence() const = 0;
};

/// Takes batches through a schedule, leg by leg. Serves one thread.
class Relay {
 public:
  /// What the legs hand each other, for tiles up to that extent.
  static Index workspace_bytes(const Schedule& schedule, const Shape& tile);

  /// `schedule` must outlive this.
  Relay(const Schedule& schedule, const Shape& tile, std::byte* workspace);

  void run(const Batch& batch, Executor& executor);

 private:
  /// Points the legs' views at the batch.
  void bind(const Batch& batch);
  [[nodiscard]] Rows rows_for(const Schedule::Leg& leg, const Batch& batch) const;
  void run_head(Index number, const Batch& batch, Executor& executor) const;
  void run_chain(Index number, const Batch& batch, Executor& executor) const;
  void run_step(Index number, Executor& executor) const;
  void run_correlation(Index number, Executor& executor) const;
  void run_calls(Index number, const Batch& batch, Residence residence) const;
  void inherit_flags(Index level, const Batch& batch, Executor& executor) const;

  const Program& program_;
  const std::vector<TableSlot>& inherited_flags_;
  bool reference_is_complex_;
  std::vector<Schedule::Leg> legs_;
  /// For each leg.
  std::vector<void*> outputs_;
  /// For each level.
  std::vector<std::uint32_t*> flags_;
  std::vector<Box> regions_;
};

}  // namespace centerburst
