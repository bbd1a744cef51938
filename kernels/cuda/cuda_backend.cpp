#include "kernels/cuda/cuda_backend.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "kernels/cuda/device_executor.hpp"

namespace centerburst::cuda {
namespace {

/// Runs tiles that lie in host memory: uploads, computes and downloads on a stream of its own,
/// which other executors' streams overlap.
class CopyingExecutor final : public Executor {
 public:
  CopyingExecutor(const Program& program, std::unique_ptr<Executor> on_device, const Shape& extent)
      : program_(program),
        executor_(std::move(on_device)),
        samples_(
            allocate_device<std::byte>(program_.most_pixels(0, extent) * program_.input_bytes())),
        spectra_(allocate_device<float>(volume(extent) * program_.output_floats)),
        zpd_(allocate_device<std::int32_t>(program_.most_pixels(program_.zpd_level, extent))),
        flags_(allocate_device<std::uint32_t>(volume(extent))),
        verdicts_(allocate_device<SweepVerdict>(program_.sweeps)),
        on_device_{.box = {},
                   .samples = samples_.get(),
                   .spectra = spectra_.get(),
                   .zpd = zpd_.get(),
                   .flags = flags_.get()} {
    for (TableSlot slot = 0; slot < std::ssize(program_.tables); ++slot) {
      tables_.push_back(allocate_device<std::byte>(program_.most_table_bytes(slot, extent)));
      on_device_.tables.push_back({tables_.back().get()});
    }
  }

  TileSeconds run(const Tile& tile) override {
    const auto pixels_at = [&](Index level) {
      return volume(program_.region(level, tile.box).extent);
    };
    const auto mark = [&](const Event& event) {
      check(cudaEventRecord(event.get(), stream_.get()), "time its work");
    };
    const auto& [started, uploaded, computed, downloaded] = events_;

    mark(started);
    if (const auto& part = tile.samples_part) {
      enqueue_copy_overlap(part->array, tile.samples, part->box, samples_.get(),
                           program_.format.bytes(), stream_.get());
    } else {
      copy(samples_.get(), tile.samples, pixels_at(0) * program_.input_bytes());
    }
    upload_tables(tile);
    if (!tile.verdicts.empty())
      copy(verdicts_.get(), tile.verdicts.data(), std::ssize(std::as_bytes(tile.verdicts)));
    on_device_.verdicts = {verdicts_.get(), tile.verdicts.size()};
    mark(uploaded);
    on_device_.box = tile.box;
    on_device_.interleave = tile.interleave;
    on_device_.stream = stream_.get();
    executor_->run(on_device_);
    mark(computed);
    enqueue_copy_overlap(tile.box, spectra_.get(), tile.spectra_box(), tile.spectra,
                         program_.output_bytes(), stream_.get());
    copy(tile.zpd, zpd_.get(), pixels_at(program_.zpd_level) * size_of<std::int32_t>);
    copy(tile.flags, flags_.get(), tile.pixels() * size_of<std::uint32_t>);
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
  void upload_tables(const Tile& tile) {
    for (std::size_t slot = 0; slot < tables_.size(); ++slot) {
      const auto& [rows, box, memory] = tile.tables[slot];
      if (memory == Memory::device) on_device_.tables[slot] = tile.tables[slot];
      if (on_device_.tables[slot].box == box) continue;
      copy(tables_[slot].get(), rows, volume(box.extent) * program_.tables[slot].row_bytes());
      on_device_.tables[slot].box = box;
    }
  }

  const Program& program_;
  std::unique_ptr<Executor> executor_;
  DeviceArray<std::byte> samples_;
  DeviceArray<float> spectra_;
  DeviceArray<std::int32_t> zpd_;
  DeviceArray<std::uint32_t> flags_;
  DeviceArray<SweepVerdict> verdicts_;
  std::vector<DeviceArray<std::byte>> tables_;
  Tile on_device_;

  Stream stream_ = make_stream();
  std::array<Event, 4> events_{make_event(), make_event(), make_event(), make_event()};
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(const Program& program, Path path, const DeviceLimits& limits)
      : program_(program), limits_(limits) {
    require_code_for_device();
    const auto fit = [&](const TransformKernel& transform) {
      return path == Path::fastest ? FusedShape::fit(transform, limits) : std::nullopt;
    };
    kernels_ = group_into_kernels(
        program, {.reads_float64 = false, .has_room = [&](const TransformKernel& transform) {
                    return fit(transform).has_value();
                  }});
    const auto upload_constants = Overloaded{
        [&]<class T>(ConstantView<T>& view) {
          const auto& copy = constants_.emplace_back(
              upload(std::as_bytes(std::span(view.data, static_cast<std::size_t>(view.size)))));
          view.data = reinterpret_cast<const T*>(copy.get());
        },
        [&](PreciseView& view) {
          const std::span values(static_cast<const double*>(view.data), view.size);
          std::vector<FloatPair> pairs(values.size());
          std::ranges::transform(values, pairs.begin(), FloatPair::split);
          view.data = constants_.emplace_back(upload(std::as_bytes(std::span(pairs)))).get();
        },
        // The executor aims these at each tile.
        [](TableView&) {}, [](GatherView&) {}, [](FrameView&) {}, [](EarlierRows&) {},
        [](ZpdView&) {}, [](StoredView&) {}, [](SweepView&) {}};
    for (Index number = 0; number < std::ssize(kernels_); ++number) {
      Kernel& kernel = kernels_[number];
      if (const auto* transform = std::get_if<TransformKernel>(&kernel.work))
        transforms_.try_emplace(number, *transform, kernel.format.type, fit(*transform));
      for_each_view(kernel, upload_constants);
    }
  }

  [[nodiscard]] std::string description() const override {
    const char* path = transforms_.empty()                   ? ""
                       : transforms_.begin()->second.fused() ? ", fused kernel"
                                                             : ", cuFFT";
    return fmt::format("{}{}", device_name(device_), path);
  }

  [[nodiscard]] std::unique_ptr<Executor> make_executor(const Shape& extent,
                                                        Memory memory) const override {
    auto executor =
        std::make_unique<DeviceExecutor>(program_, kernels_, transforms_, limits_, extent);
    if (memory == Memory::device) return executor;
    return std::make_unique<CopyingExecutor>(program_, std::move(executor), extent);
  }

  [[nodiscard]] HostBuffer allocate(Index bytes) const override {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "pin host memory");
    return {static_cast<std::byte*>(memory), [](std::byte* block) { cudaFreeHost(block); }};
  }

 private:
  Program program_;
  DeviceLimits limits_;
  KernelList kernels_;
  std::vector<DeviceArray<std::byte>> constants_;
  DeviceTransforms transforms_;
  int device_ = current_device();
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Program& program, Path path,
                                      std::optional<Index> shared_cap_bytes) {
  return std::make_unique<CudaBackend>(program, path, DeviceLimits(shared_cap_bytes));
}

}  // namespace centerburst::cuda
