// Times a config's cube on the GPU: resident on both paths, and from pinned memory to pinned
// memory.

#include "benchmarks/workload.hpp"
#include "kernels/cuda/device_runner.hpp"
#include "pipeline/study/resident_run.hpp"

namespace centerburst::benchmark {
namespace {

constexpr Index repeats = 15;

class GpuBenchmark {
 public:
  explicit GpuBenchmark(const Workload& workload) : workload_(workload) {
    workload.read_into(host_.samples());
    cuda::copy_to_device(samples_.get(), host_.samples(), input_bytes_);
  }

  double resident(const char* name, cuda::Path path) {
    const cuda::DeviceProgram on_device(program_, path);
    cuda::DeviceRunner runner(on_device, pixels_);
    cuda::check(cudaMemsetAsync(spectra_.get(), 0, output_bytes_, stream_.get()),
                "clear the spectra");
    const double seconds = time([&] {
      runner.enqueue({samples_.get(), pixels_, 1, spectra_.get(), zpd_.get(), flags_.get()},
                     stream_.get());
    });
    cuda::check(cudaMemcpy(batch_.spectra, spectra_.get(), output_bytes_, cudaMemcpyDefault),
                "copy");
    workload_.save_sample(name, batch_.spectra);
    return seconds;
  }

  double host_to_host() {
    ResidentRun run(BackendKind::cuda, *backend_, workload_.config.run, program_, pixels_);
    std::fill_n(batch_.spectra, pixels_ * program_.output_floats, 0.0F);
    const double seconds = time([&] { run.run(batch_); });
    workload_.save_sample("host_to_host", batch_.spectra);
    return seconds;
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
  const Program& program_ = workload_.program();
  Index pixels_ = workload_.pixels();
  Index input_bytes_ = pixels_ * program_.input_bytes();
  Index output_bytes_ = pixels_ * program_.output_bytes();
  std::unique_ptr<Backend> backend_ =
      make_backend(BackendKind::cuda, workload_.config.run, workload_.input.plan);
  BatchBuffer host_{*backend_, program_, pixels_};
  Batch batch_ = host_.batch(0, pixels_);
  cuda::DeviceArray<std::byte> samples_ = cuda::allocate_device<std::byte>(input_bytes_);
  cuda::DeviceArray<float> spectra_ =
      cuda::allocate_device<float>(pixels_ * program_.output_floats);
  cuda::DeviceArray<std::int32_t> zpd_ = cuda::allocate_device<std::int32_t>(pixels_);
  cuda::DeviceArray<std::uint32_t> flags_ = cuda::allocate_device<std::uint32_t>(pixels_);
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
