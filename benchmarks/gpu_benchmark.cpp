// Times a config's cube on the GPU, with the data resident.

#include "benchmarks/workload.hpp"
#include "kernels/cuda/device_runner.hpp"

namespace centerburst::benchmark {
namespace {

constexpr int repeats = 15;

void copy(void* target, const void* source, Index bytes) {
  cuda::check(cudaMemcpy(target, source, bytes, cudaMemcpyDefault), "copy");
}

Json measure(const Workload& workload) {
  const Program& program = workload.program();
  const Index pixels = workload.pixels();
  const auto backend = make_backend(BackendKind::cuda, workload.config.run, workload.input.plan);
  const BatchBuffer host(*backend, program, pixels);
  workload.read_into(host.samples());

  const auto samples = cuda::allocate_device<std::byte>(pixels * program.input_bytes());
  const auto spectra = cuda::allocate_device<float>(pixels * program.output_floats);
  const auto zpd = cuda::allocate_device<std::int32_t>(pixels);
  const auto flags = cuda::allocate_device<std::uint32_t>(pixels);
  cuda::copy_to_device(samples.get(), host.samples(), pixels * program.input_bytes());

  const cuda::DeviceProgram on_device(program);
  cuda::DeviceRunner runner(on_device, pixels);
  const cuda::Stream stream = cuda::make_stream();
  const double seconds = median_seconds(repeats, [&] {
    runner.enqueue({samples.get(), pixels, 1, spectra.get(), zpd.get(), flags.get()}, stream.get());
    cuda::check(cudaStreamSynchronize(stream.get()), "restore the cube");
  });
  copy(host.batch(0, pixels).spectra, spectra.get(), pixels * program.output_bytes());
  workload.save_sample("cufft", host.batch(0, pixels).spectra);
  return Json::object({{"cufft", seconds}});
}

}  // namespace
}  // namespace centerburst::benchmark

int main(int argc, char** argv) {
  return centerburst::benchmark::run_program(argc, argv, centerburst::benchmark::measure);
}
