#pragma once

#include "kernels/survey/steps.hpp"
#include "pipeline/chain_set.hpp"
#include "pipeline/processor.hpp"
#include "pipeline/tables.hpp"

namespace centerburst {

/// Surveys arrays of one shape: reads the sample, transforms it and takes the survey's steps, all
/// on one processor. It allocates nothing for that, and serves one caller at a time.
class Surveyor {
 public:
  /// For that one of the set's arrays. `set` and what `views` points to must outlive this.
  /// `read_rows` is asked only for maps.
  Surveyor(const ChainSet& set, Index array, const Processor& processor, TableReader read_rows,
           const survey::Views& views = {});

  /// For a source that the host can read. `verdicts` has room for each of its sweeps.
  void survey(const Source& source, std::span<SweepVerdict> verdicts, ThreadPool* pool = nullptr,
              const Monitor& monitor = {});

  /// For an array in device memory, where the verdicts and any `slips` go too. It only adds work to
  /// the stream.
  void enqueue(const ResidentArray& samples, SweepVerdict* verdicts, float* slips,
               CudaStream stream);

  /// In the processor's memory.
  [[nodiscard]] const survey::Work& work() const { return work_; }

 private:
  /// One box of the sample.
  struct Patch {
    Tile tile;
    /// The part of the array that it needs, and that as it is read on the host.
    Box stored;
    std::vector<std::byte> samples;
    /// Where the processor takes those from.
    void* place;
    ReadScratch scratch = {};
  };

  /// In the processor's memory, with a copy of any `values`.
  template <class T>
  T* allocate(Index count, const T* values = nullptr);
  survey::Spectra allocate_spectra(int sweeps, int pixels, int inner);
  void add_patch(const Box& box, TableReader read_rows);
  void allocate_for_steps(const survey::Views& views);
  void read_packed(const Source& source);
  void enqueue_decisions(CudaStream stream);
  void warm_up();

  const Geometry& geometry_;
  const Chain& chain_;
  bool is_on_gpu_;
  std::vector<HostBuffer> buffers_;
  std::unique_ptr<Backend> backend_;
  /// On the host, one for each thread that can be used.
  std::vector<std::unique_ptr<Executor>> executors_;
  std::vector<Patch> patches_;
  survey::Work work_;
  std::vector<survey::Jobs> steps_;
  std::byte* scratch_ = nullptr;
  /// On the GPU, for a source on the host.
  SweepVerdict* own_verdicts_ = nullptr;
};

}  // namespace centerburst
