// Times a config's cube on the GPU: resident on both paths, and from pinned memory to pinned
// memory.

#include "benchmarks/workload.hpp"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::benchmark {
namespace {

constexpr Index repeats = 15;

class GpuBenchmark {
 public:
  explicit GpuBenchmark(Workload& workload) : workload_(workload) {
    cuda::copy_to_device(samples_.get(), host_samples(), input_bytes_);
  }

  double resident(const char* name, const char* gpu_fft) {
    workload_.use(BackendKind::cuda, "gpu_fft", gpu_fft);
    engine::Runner runner(workload_.plan, Memory::device);
    const ArraySource source({samples_.get(), box_}, workload_.program.format);
    ArraySink sink;
    sink.add(Part::spectra, spectra_.get(), workload_.pixels, workload_.program.output_bytes());
    const engine::RunSettings settings{.stream = stream_.get()};
    cuda::check(cudaMemsetAsync(spectra_.get(), 0, output_bytes_, stream_.get()),
                "clear the spectra");
    const double seconds = time([&] { runner.run(source, sink, settings); });
    cuda::check(
        cudaMemcpy(workload_.cube.spectra(), spectra_.get(), output_bytes_, cudaMemcpyDefault),
        "copy");
    workload_.save_sample(name);
    return seconds;
  }

  double host_to_host() {
    workload_.use(BackendKind::cuda, "gpu_fft", "auto");
    return workload_.time("host_to_host", repeats);
  }

  /// The floor for host_to_host: its bytes, both ways at once.
  double duplex_copy() {
    const cuda::Stream other = cuda::make_stream();
    return time([&] {
      cuda::enqueue_copy(samples_.get(), host_samples(), input_bytes_, stream_.get());
      cuda::enqueue_copy(workload_.cube.spectra(), spectra_.get(), output_bytes_, other.get());
    });
  }

 private:
  static double time(const std::function<void()>& work) {
    return time_repeats(repeats,
                        [&] {
                          work();
                          cuda::wait_for_device();
                        })
        .median;
  }

  [[nodiscard]] const void* host_samples() const {
    return workload_.cube.source().resident()->data;
  }

  Workload& workload_;
  Box box_ = workload_.cube.source().resident()->box;
  Index input_bytes_ = volume(box_.extent) * workload_.program.format.bytes();
  Index output_bytes_ = volume(workload_.pixels) * workload_.program.output_bytes();
  cuda::DeviceArray<std::byte> samples_ = cuda::allocate_device<std::byte>(input_bytes_);
  cuda::DeviceArray<std::byte> spectra_ = cuda::allocate_device<std::byte>(output_bytes_);
  cuda::Stream stream_ = cuda::make_stream();
};

Json measure(Workload& workload) {
  GpuBenchmark gpu(workload);
  return Json::object({{"fused", gpu.resident("fused", "auto")},
                       {"cufft", gpu.resident("cufft", "cufft")},
                       {"host_to_host", gpu.host_to_host()},
                       {"duplex_copy", gpu.duplex_copy()}});
}

}  // namespace

}  // namespace centerburst::benchmark

int main(int argc, char** argv) {
  return centerburst::benchmark::run_program(argc, argv, centerburst::benchmark::measure);
}
