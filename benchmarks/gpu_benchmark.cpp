// Times a config's cube on the GPU: resident on both paths, and from pinned memory to pinned
// memory.

#include "benchmarks/workload.hpp"
#include "kernels/cuda/device_runner.hpp"

namespace centerburst::benchmark {
namespace {

constexpr Index repeats = 15;

class GpuBenchmark {
 public:
  explicit GpuBenchmark(const Workload& workload) : workload_(workload) {
    const ResidentCube& cube = workload.resident.cube();
    std::ranges::copy(cube.samples, host_.samples());
    cuda::copy_to_device(samples_.get(), host_.samples(), input_bytes_);
    on_device_ = {batch_.tile,    samples_.get(), batch_.interleave,
                  spectra_.get(), zpd_.get(),     flags_.get()};
    for (TableSlot slot = 0; slot < std::ssize(batch_.tables); ++slot) {
      const auto& [rows, box, memory] = batch_.tables[slot];
      tables_.push_back(cuda::upload(
          std::span(static_cast<const std::byte*>(rows), program_.most_table_bytes(slot, shape_))));
      on_device_.tables.push_back({tables_.back().get(), box});
    }
  }

  double resident(const char* name, cuda::Path path) {
    const cuda::DeviceProgram program(program_, path);
    cuda::DeviceRunner runner(program, shape_);
    cuda::check(cudaMemsetAsync(spectra_.get(), 0, output_bytes_, stream_.get()),
                "clear the spectra");
    const double seconds = time([&] { runner.enqueue(on_device_, stream_.get()); });
    cuda::check(cudaMemcpy(batch_.spectra, spectra_.get(), output_bytes_, cudaMemcpyDefault),
                "copy");
    workload_.save_sample(
        name, [&](Index pixel) { return batch_.spectra + pixel * program_.output_floats; });
    return seconds;
  }

  double host_to_host() {
    return workload_.time("host_to_host", *backend_, workload_.tiles(BackendKind::cuda, *backend_),
                          repeats);
  }

  /// The floor for host_to_host: its bytes, both ways at once.
  double duplex_copy() {
    const cuda::Stream other = cuda::make_stream();
    return time([&] {
      cuda::check(cudaMemcpyAsync(samples_.get(), host_.samples(), input_bytes_, cudaMemcpyDefault,
                                  stream_.get()),
                  "copy");
      cuda::check(cudaMemcpyAsync(batch_.spectra, spectra_.get(), output_bytes_, cudaMemcpyDefault,
                                  other.get()),
                  "copy");
    });
  }

 private:
  static double time(const std::function<void()>& work) {
    return time_repeats(repeats,
                        [&] {
                          work();
                          cuda::check(cudaDeviceSynchronize(), "finish");
                        })
        .median;
  }

  const Workload& workload_;
  const Program& program_ = workload_.plan.program;
  const Shape& shape_ = workload_.plan.output.pixels;
  Index input_bytes_ = std::ssize(workload_.resident.cube().samples);
  Index output_bytes_ = volume(shape_) * program_.output_bytes();
  std::unique_ptr<Backend> backend_ =
      make_backend(BackendKind::cuda, workload_.run, workload_.plan);
  BatchBuffer host_{*backend_, program_, shape_};
  Batch batch_ = host_.prepare(
      Box::whole(shape_),
      workload_.input.plan.geometry.interleave(workload_.input.plan.geometry.pixel_shape),
      workload_.resident.cube().read_table);
  cuda::DeviceArray<std::byte> samples_ = cuda::allocate_device<std::byte>(input_bytes_);
  cuda::DeviceArray<float> spectra_ = cuda::allocate_device<float>(output_bytes_ / size_of<float>);
  cuda::DeviceArray<std::int32_t> zpd_ =
      cuda::allocate_device<std::int32_t>(program_.most_pixels(program_.zpd_level, shape_));
  cuda::DeviceArray<std::uint32_t> flags_ = cuda::allocate_device<std::uint32_t>(volume(shape_));
  std::vector<cuda::DeviceArray<std::byte>> tables_;
  Batch on_device_;
  cuda::Stream stream_ = cuda::make_stream();
};

Json measure(const Workload& workload) {
  GpuBenchmark gpu(workload);
  return Json::object({{"fused", gpu.resident("fused", cuda::Path::fastest)},
                       {"cufft", gpu.resident("cufft", cuda::Path::cufft)},
                       {"host_to_host", gpu.host_to_host()},
                       {"duplex_copy", gpu.duplex_copy()}});
}

}  // namespace
}  // namespace centerburst::benchmark

int main(int argc, char** argv) {
  return centerburst::benchmark::run_program(argc, argv, centerburst::benchmark::measure);
}
