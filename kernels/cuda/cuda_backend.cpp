#include "kernels/cuda/cuda_backend.hpp"

#include <fmt/core.h>

#include <array>

#include "kernels/cuda/device_runner.hpp"

namespace centerburst::cuda {
namespace {

/// Uploads, computes and downloads on a stream of its own, which other runners' streams overlap.
class HostRunner final : public Runner {
 public:
  HostRunner(const DeviceProgram& program, Index max_pixels)
      : program_(program.program()),
        runner_(program, max_pixels),
        samples_(allocate_device<std::byte>(max_pixels * program_.input_bytes())),
        spectra_(allocate_device<float>(max_pixels * program_.output_floats)),
        zpd_(allocate_device<std::int32_t>(max_pixels)),
        flags_(allocate_device<std::uint32_t>(max_pixels)) {}

  RunnerSeconds run(const Batch& batch) override {
    const auto copy = [&](void* target, const void* source, Index pixel_bytes) {
      check(cudaMemcpyAsync(target, source, batch.pixels * pixel_bytes, cudaMemcpyDefault,
                            stream_.get()),
            "copy a tile");
    };
    const auto mark = [&](const Event& event) {
      check(cudaEventRecord(event.get(), stream_.get()), "time its work");
    };
    const auto& [started, uploaded, computed, downloaded] = events_;

    mark(started);
    copy(samples_.get(), batch.samples, program_.input_bytes());
    mark(uploaded);
    runner_.enqueue(
        {samples_.get(), batch.pixels, batch.interleave, spectra_.get(), zpd_.get(), flags_.get()},
        stream_.get());
    mark(computed);
    copy(batch.spectra, spectra_.get(), program_.output_bytes());
    copy(batch.zpd, zpd_.get(), size_of<std::int32_t>);
    copy(batch.flags, flags_.get(), size_of<std::uint32_t>);
    mark(downloaded);
    check(cudaStreamSynchronize(stream_.get()), "restore a tile");
    return {seconds_between(started, uploaded), seconds_between(uploaded, computed),
            seconds_between(computed, downloaded)};
  }

 private:
  const Program& program_;
  DeviceRunner runner_;
  DeviceArray<std::byte> samples_;
  DeviceArray<float> spectra_;
  DeviceArray<std::int32_t> zpd_;
  DeviceArray<std::uint32_t> flags_;
  Stream stream_ = make_stream();
  std::array<Event, 4> events_{make_event(), make_event(), make_event(), make_event()};
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(const Program& program, Path path) : program_(program, path) {}

  [[nodiscard]] std::string description() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0), "describe itself");
    const char* path = program_.fused() ? ", fused kernel" : program_.front() ? ", cuFFT" : "";
    return fmt::format("{}{}", static_cast<const char*>(properties.name), path);
  }

  [[nodiscard]] std::unique_ptr<Runner> make_runner(Index max_pixels) const override {
    return std::make_unique<HostRunner>(program_, max_pixels);
  }

  [[nodiscard]] HostBuffer allocate(Index bytes) const override {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "pin host memory");
    return {static_cast<std::byte*>(memory), [](std::byte* block) { cudaFreeHost(block); }};
  }

 private:
  DeviceProgram program_;
};

}  // namespace

std::optional<std::string> why_unavailable() {
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  if (status == cudaSuccess && devices > 0) return std::nullopt;
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format("no NVIDIA driver for CUDA {} was found", CUDART_VERSION / 1000);
  }
  return fmt::format("no usable GPU was found: {}", cudaGetErrorString(status));
}

std::unique_ptr<Backend> make_backend(const Program& program, Path path) {
  return std::make_unique<CudaBackend>(program, path);
}

}  // namespace centerburst::cuda
