#include "kernels/cuda/cuda_backend.hpp"

#include <fmt/core.h>

#include <array>

#include "kernels/cuda/device_runner.hpp"

namespace centerburst::cuda {
namespace {

/// Uploads, computes and downloads on a stream of its own, which other runners' streams overlap.
class HostRunner final : public TileRunner {
 public:
  HostRunner(const DeviceProgram& program, const Shape& tile)
      : program_(program.program()),
        runner_(program, tile),
        samples_(
            allocate_device<std::byte>(program_.most_pixels(0, tile) * program_.input_bytes())),
        spectra_(allocate_device<float>(volume(tile) * program_.output_floats)),
        zpd_(allocate_device<std::int32_t>(program_.most_pixels(program_.zpd_level, tile))),
        flags_(allocate_device<std::uint32_t>(volume(tile))),
        on_device_{.tile = {},
                   .samples = samples_.get(),
                   .spectra = spectra_.get(),
                   .zpd = zpd_.get(),
                   .flags = flags_.get()} {
    for (TableSlot slot = 0; slot < std::ssize(program_.tables); ++slot) {
      tables_.push_back(allocate_device<std::byte>(program_.most_table_bytes(slot, tile)));
      on_device_.tables.push_back({tables_.back().get()});
    }
  }

  RunnerSeconds run(const Batch& batch) override {
    const auto pixels_at = [&](Index level) {
      return volume(program_.region(level, batch.tile).extent);
    };
    const auto mark = [&](const Event& event) {
      check(cudaEventRecord(event.get(), stream_.get()), "time its work");
    };
    const auto& [started, uploaded, computed, downloaded] = events_;

    // Any thread may run this.
    if (current_device() != device_) use_device(device_);
    mark(started);
    copy(samples_.get(), batch.samples, pixels_at(0) * program_.input_bytes());
    upload_tables(batch);
    mark(uploaded);
    on_device_.tile = batch.tile;
    on_device_.interleave = batch.interleave;
    on_device_.is_rehearsal = batch.is_rehearsal;
    runner_.enqueue(on_device_, stream_.get());
    mark(computed);
    copy(batch.spectra, spectra_.get(), batch.pixels() * program_.output_bytes());
    copy(batch.zpd, zpd_.get(), pixels_at(program_.zpd_level) * size_of<std::int32_t>);
    copy(batch.flags, flags_.get(), batch.pixels() * size_of<std::uint32_t>);
    mark(downloaded);
    check(cudaStreamSynchronize(stream_.get()), "restore a tile");
    return {seconds_between(started, uploaded), seconds_between(uploaded, computed),
            seconds_between(computed, downloaded)};
  }

 private:
  void copy(void* target, const void* source, Index bytes) const {
    enqueue_copy(target, source, bytes, stream_.get());
  }

  /// Skips the parts that the last tile needed too.
  void upload_tables(const Batch& batch) {
    for (std::size_t slot = 0; slot < tables_.size(); ++slot) {
      const auto& [rows, box, memory] = batch.tables[slot];
      if (memory == Memory::device) on_device_.tables[slot] = batch.tables[slot];
      if (on_device_.tables[slot].box == box) continue;
      copy(tables_[slot].get(), rows, volume(box.extent) * program_.tables[slot].row_bytes());
      on_device_.tables[slot].box = box;
    }
  }

  const Program& program_;
  DeviceRunner runner_;
  DeviceArray<std::byte> samples_;
  DeviceArray<float> spectra_;
  DeviceArray<std::int32_t> zpd_;
  DeviceArray<std::uint32_t> flags_;
  std::vector<DeviceArray<std::byte>> tables_;
  Batch on_device_;
  int device_ = current_device();
  Stream stream_ = make_stream();
  std::array<Event, 4> events_{make_event(), make_event(), make_event(), make_event()};
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(const Program& program, Path path) : program_(program, path) {}

  [[nodiscard]] std::string description() const override {
    const auto& chains = program_.chains();
    const char* path = chains.empty() ? "" : chains.front().fused() ? ", fused kernel" : ", cuFFT";
    return fmt::format("{}{}", device_name(device_), path);
  }

  [[nodiscard]] std::unique_ptr<TileRunner> make_runner(const Shape& tile) const override {
    return std::make_unique<HostRunner>(program_, tile);
  }

  [[nodiscard]] std::unique_ptr<StreamRunner> make_stream_runner(const Shape& tile) const override {
    return std::make_unique<DeviceRunner>(program_, tile);
  }

  [[nodiscard]] HostBuffer allocate(Index bytes) const override {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "pin host memory");
    return {static_cast<std::byte*>(memory), [](std::byte* block) { cudaFreeHost(block); }};
  }

 private:
  DeviceProgram program_;
  int device_ = current_device();
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Program& program, Path path) {
  return std::make_unique<CudaBackend>(program, path);
}

}  // namespace centerburst::cuda
