#include "pipeline/survey/surveyor.hpp"

#include <cstring>
#include <map>

#include "kernels/cuda/device_survey.hpp"
#include "pipeline/survey/survey_plan.hpp"

namespace centerburst {
namespace {

/// The smallest box that holds both.
Box enclosing(Box a, const Box& b) {
  for (std::size_t axis = 0; axis < a.start.size(); ++axis) {
    const Index end = std::max(a.start[axis] + a.extent[axis], b.start[axis] + b.extent[axis]);
    a.start[axis] = std::min(a.start[axis], b.start[axis]);
    a.extent[axis] = end - a.start[axis];
  }
  return a;
}

}  // namespace

Surveyor::Surveyor(const ChainSet& set, Index array, const Processor& processor,
                   TableReader read_rows, const survey::Views& views)
    : geometry_(set.geometry),
      chain_(set.arrays[array].survey.value()),
      is_on_gpu_(processor.kind() == BackendKind::cuda),
      backend_(processor.make_backend(chain_)) {
  const std::vector<Box>& boxes = set.sample.boxes;
  const Shape extent = with_all_sweeps(boxes.front(), chain_).extent;
  const Index threads = is_on_gpu_ ? 1 : std::min(std::ssize(boxes), cpu_threads(processor.run()));
  while (std::ssize(executors_) < threads)
    executors_.push_back(
        backend_->make_executor(extent, is_on_gpu_ ? Memory::device : Memory::host));

  const auto axis = chain_.output.sweep_axis;
  work_.tasks = set.arrays[array].tasks;
  work_.scan = set.sample.scan;
  work_.spectra = allocate_spectra(
      static_cast<int>(chain_.output.sweeps()),
      static_cast<int>(std::ssize(boxes) * volume(boxes.front().extent)),
      static_cast<int>(volume({extent.begin() + (axis ? *axis + 1 : 0), extent.end()})));
  for (const Box& box : boxes) add_patch(with_all_sweeps(box, chain_), read_rows);
  allocate_for_steps(views);
  if (is_on_gpu_) warm_up();
}

template <class T>
T* Surveyor::allocate(Index count, const T* values) {
  const Index bytes = std::max<Index>(count, 1) * size_of<T>;
  if (is_on_gpu_)
    return reinterpret_cast<T*>(
        buffers_.emplace_back(cuda::allocate_on_device(bytes, values)).get());
  std::byte* memory = buffers_.emplace_back(allocate_pageable(bytes)).get();
  if (values != nullptr) std::memcpy(memory, values, bytes);
  return reinterpret_cast<T*>(memory);
}

survey::Spectra Surveyor::allocate_spectra(int sweeps, int pixels, int inner) {
  survey::Spectra spectra{nullptr, nullptr, sweeps,
                          pixels,  inner,   static_cast<int>(chain_.output.length)};
  spectra.bins = allocate<float>(spectra.rows() * chain_.program.output_floats);
  spectra.flags = allocate<std::uint32_t>(spectra.rows());
  return spectra;
}

void Surveyor::add_patch(const Box& box, TableReader read_rows) {
  const Program& program = chain_.program;
  const Index first = std::ssize(patches_) * volume(box.extent);
  const Box stored = geometry_.samples_of(program.region(0, box));
  const Index bytes = volume(stored.extent) * program.format.bytes();
  Patch& patch = patches_.emplace_back();
  patch.stored = stored;
  patch.samples.resize(bytes);
  patch.tile.box = box;
  patch.tile.spectra = work_.spectra.bins + first * program.output_floats;
  patch.tile.zpd = allocate<std::int32_t>(volume(box.extent));
  patch.tile.flags = work_.spectra.flags + first;
  patch.tile.samples = patch.place = is_on_gpu_ ? allocate<std::byte>(bytes) : patch.samples.data();
  for (TableSlot slot = 0; slot < std::ssize(program.tables); ++slot) {
    const Box part = program.table_part(slot, box);
    std::vector<std::byte> rows(volume(part.extent) * program.tables[slot].row_bytes());
    read_rows(program.tables[slot].number, part, rows.data());
    patch.tile.tables.push_back({allocate(std::ssize(rows), rows.data()), part});
  }
}

void Surveyor::allocate_for_steps(const survey::Views& views) {
  const survey::Tasks& tasks = work_.tasks;
  const survey::Spectra& spectra = work_.spectra;
  if (tasks.finds_outliers) work_.votes = allocate<bool>(spectra.rows());
  if (tasks.finds_shifts) {
    const auto clusters = static_cast<int>(ceil_div(spectra.pixels, survey::Work::cluster_pixels));
    work_.clusters = allocate_spectra(spectra.sweeps, clusters, clusters);
    work_.templates = allocate_spectra(tasks.directions, clusters, clusters);
    work_.matches = allocate<survey::Match>(spectra.sweeps);
  }
  work_.means.sweeps = tasks.directions;
  if (tasks.co_adds && (tasks.finds_slips || tasks.is_view))
    work_.means = allocate_spectra(tasks.directions, spectra.pixels, spectra.pixels);
  if (tasks.finds_slips) {
    work_.proposals = allocate<survey::SlipFit>(spectra.sweeps);
    work_.fits = allocate<survey::SlipFit>(spectra.sweeps);
  }

  work_.views = views;
  if (is_on_gpu_) {
    for (survey::Spectra* view : {&work_.views.hot, &work_.views.cold}) {
      if (view->bins == nullptr) continue;
      view->bins = allocate(view->rows() * chain_.program.output_floats, view->bins);
      view->flags = allocate(view->rows(), view->flags);
    }
    work_.views.facts = allocate(views.fact_count, views.facts);
    own_verdicts_ = allocate<SweepVerdict>(spectra.sweeps);
  }
  steps_ = survey::list_steps(work_);
  const Index jobs = std::ranges::max(steps_, {}, &survey::Jobs::count).count;
  scratch_ = allocate<std::byte>(
      std::min(jobs, is_on_gpu_ ? cuda::most_survey_jobs : survey::most_host_jobs) *
      survey::scratch_bytes(work_));
}

/// A kernel's first launch loads it, which may synchronise.
void Surveyor::warm_up() {
  const Box sample = Box::whole({1});
  cuda::enqueue_box_as_rows(sample, work_.spectra.bins, sample, 0, chain_.program.format,
                            patches_.front().place, cuda::stream_of_thread());
  work_.verdicts = own_verdicts_;
  enqueue_decisions(cuda::stream_of_thread());
  cuda::wait_for(cuda::stream_of_thread());
}

void Surveyor::survey(const Source& source, std::span<SweepVerdict> verdicts, ThreadPool* pool,
                      const Monitor& monitor) {
  const bool is_packed = source.storage().blocks_are_packed;
  if (is_packed) read_packed(source);
  const Index threads =
      pool == nullptr
          ? 1
          : std::min(pool->workers(), is_on_gpu_ ? std::ssize(patches_) : std::ssize(executors_));
  const auto take_patches = [&](Index thread) {
    for (Index number = thread; number < std::ssize(patches_); number += threads) {
      monitor.stop_if_cancelled();
      Patch& patch = patches_[number];
      if (!is_packed) source.read(patch.stored, patch.samples.data(), patch.scratch);
      patch.tile.interleave =
          geometry_.interleave(without_axis(patch.stored.extent, geometry_.opd_axis));
      if (!is_on_gpu_) executors_[thread]->run(patch.tile);
    }
  };
  threads > 1 ? pool->on_each_worker(threads, take_patches) : take_patches(0);
  work_.slips = nullptr;
  work_.verdicts = is_on_gpu_ ? own_verdicts_ : verdicts.data();
  if (!is_on_gpu_)
    return survey::take_steps(work_, steps_, scratch_, pool, [&] { monitor.stop_if_cancelled(); });

  // The GPU decides for the host's arrays too, so that both kinds give the same bits.
  CudaStream stream = cuda::stream_of_thread();
  for (const Patch& patch : patches_)
    cuda::enqueue_bytes(patch.samples.data(), patch.place, std::ssize(patch.samples), stream);
  enqueue_decisions(stream);
  cuda::enqueue_bytes(own_verdicts_, verdicts.data(), std::ssize(std::as_bytes(verdicts)), stream);
  cuda::wait_for(stream);
}

/// Unpacks each block once, however many patches lie in it.
void Surveyor::read_packed(const Source& source) {
  const Storage storage = source.storage();
  const Grid blocks(storage.shape, storage.block);
  std::map<Index, Box> needed;
  for (const Patch& patch : patches_) {
    blocks.for_each_touched(patch.stored, [&](Index block) {
      const Box part = intersect(blocks[block], patch.stored);
      Box& all = needed.try_emplace(block, part).first->second;
      all = enclosing(all, part);
    });
  }
  std::vector<std::byte> samples;
  ReadScratch scratch;
  for (const auto& [block, part] : needed) {
    samples.resize(volume(part.extent) * storage.format.bytes());
    source.read(part, samples.data(), scratch);
    for (Patch& patch : patches_)
      copy_overlap(part, samples.data(), patch.stored, patch.samples.data(),
                   storage.format.bytes());
  }
}

void Surveyor::enqueue(const ResidentArray& samples, SweepVerdict* verdicts, float* slips,
                       CudaStream stream) {
  for (Patch& patch : patches_) {
    cuda::enqueue_box_as_rows(samples.box, samples.data, patch.stored, geometry_.opd_axis,
                              chain_.program.format, patch.place, stream);
    patch.tile.interleave = 1;
  }
  work_.verdicts = verdicts;
  work_.slips = slips;
  enqueue_decisions(stream);
}

void Surveyor::enqueue_decisions(CudaStream stream) {
  for (Patch& patch : patches_) {
    patch.tile.stream = stream;
    executors_.front()->run(patch.tile);
  }
  cuda::enqueue_survey(work_, steps_, scratch_, stream);
}

}  // namespace centerburst
