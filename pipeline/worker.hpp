#pragma once

#include "core/stopwatch.hpp"
#include "pipeline/checks/note_taker.hpp"
#include "pipeline/plan.hpp"
#include "pipeline/row_maker.hpp"
#include "pipeline/tile_buffer.hpp"
#include "pipeline/validator.hpp"

namespace centerburst::engine {

/// Sees each finished tile of the spectra, on any thread. Tile::spectra_box tells where they lie.
using TileObserver = std::function<void(const Tile&)>;

/// What the workers of one run share.
struct TileRoute {
  const Source& source;
  Sink& sink;
  CudaStream stream;
  /// These are null but for the spectra. The digest lies in the runner's kind of memory.
  std::int32_t* digest = nullptr;
  const TileObserver* observer = nullptr;
  /// In that memory too, and for validation on the host.
  std::span<const SweepVerdict> verdicts = {};
  std::span<const SweepVerdict> host_verdicts = {};
  /// By the plan's `run.validate`, which is then not none.
  bool validates = false;
};

/// One thread's way with the tiles of a chain: from the source, through the backend and validation,
/// to the sink. A tile that is one run of an array is used where it lies, and any other is copied,
/// unless the GPU can reach it in pinned memory.
class Worker {
 public:
  /// For tiles up to that extent. `plan` must outlive this.
  Worker(const Plan& plan, const Chain& chain, const Shape& extent, Memory memory);

  /// Allocates now what tiles will need that do not lie in place.
  void reserve(bool copies_samples, bool copies_spectra);

  void restore(const Box& pixels, const TileRoute& route);
  /// Counts a tile that an earlier run has done.
  void recall(const Box& pixels, const TileRoute& route);

  /// Validates the backend on one of the `noise_jobs`.
  ValidationTally check_noise(Index job, std::span<const SweepVerdict> verdicts);

  /// The same, with tables that the host can read.
  [[nodiscard]] Tile with_host_tables(Tile tile) const;

  /// Starts the next three afresh.
  void forget_run();
  [[nodiscard]] Tally tally() const;
  [[nodiscard]] const SampleNotes& notes() const { return note_taker_.notes(); }
  /// Whether a value of the spectra was a number.
  [[nodiscard]] bool has_value() const { return has_value_; }

 private:
  void prepare_for_device();
  void aim_tables(const Box& pixels);
  void load_samples(const Source& source);
  void aim_results(Sink& sink);
  /// For a tile that is not one run of the sink's memory.
  void aim_scattered_spectra(Sink& sink);
  void validate_tile();
  void inspect(std::int32_t* digest);
  /// `zpds` starts at the tile's first sweep that is kept.
  void count_pixels(const std::int32_t* zpds);
  /// With its `place` in the sample, the checks take notes of it.
  void validate(Index pixel, std::optional<Index> place);
  void store(Sink& sink);

  /// Calls `visit` with the position in the sample and in the tile of each sampled pixel there.
  void for_each_sampled(FunctionRef<void(Index, Index)> visit) const;
  /// That of the pixel's first sweep, among the tile's ZPDs.
  [[nodiscard]] Index zpd_position(Index pixel) const;
  /// The sweeps that have ZPDs and may be rejected, and how far apart those ZPDs lie.
  [[nodiscard]] int rejectable_sweeps() const;
  [[nodiscard]] Index zpd_sweep_stride() const;

  Stopwatch watch_;
  const Plan& plan_;
  const Chain& chain_;
  const Program& program_;
  const ChainSetup& setup_;
  Shape extent_;
  Memory memory_;
  std::unique_ptr<Executor> executor_;
  TileBuffer buffer_;
  ReadScratch scratch_;
  RowMaker rows_;
  Tile tile_;
  std::span<const SweepVerdict> host_verdicts_;
  /// The ZPDs of the tile's own pixels, if it finds those of others too.
  std::vector<std::int32_t> own_zpds_;
  /// For device memory: in place of arrays that the sink lacks, and what the digest is taken from.
  cuda::DeviceBuffer device_zpd_{nullptr, nullptr};
  cuda::DeviceBuffer device_flags_{nullptr, nullptr};
  cuda::DeviceBuffer device_sample_{nullptr, nullptr};
  Validator validator_;
  NoteTaker note_taker_;
  Tally tally_;
  bool has_value_ = false;
};

}  // namespace centerburst::engine
