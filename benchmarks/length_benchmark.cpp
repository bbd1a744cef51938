// `restore bench --sweep` with two more contenders: FFTW, and the radix-2 FFT of the textbooks.
// Usage: length_benchmark PLOT.svg

#include <fftw3.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <complex>
#include <memory>

#include "datasets/partial_file.hpp"
#include "kernels/cpu/complex_fft.hpp"
#include "tools/bench/length_sweep.hpp"

namespace centerburst::benchmark {
namespace {

PreparedTransform prepare_fftw(std::span<const float> signal) {
  const auto buffer = [](std::size_t floats) {
    return std::shared_ptr<float>(fftwf_alloc_real(floats), fftwf_free);
  };
  const auto input = buffer(signal.size());
  const auto bins = buffer(signal.size() + 2);
  const std::shared_ptr<fftwf_plan_s> plan(
      fftwf_plan_dft_r2c_1d(static_cast<int>(signal.size()), input.get(),
                            reinterpret_cast<fftwf_complex*>(bins.get()), FFTW_MEASURE),
      fftwf_destroy_plan);
  std::ranges::copy(signal, input.get());
  return {[plan, input, bins] { fftwf_execute(plan.get()); }, bins.get()};
}

/// Bit reversal, then a pass of butterflies for each bit, with tabulated twiddles.
struct Radix2 {
  std::span<const float> signal;
  std::vector<std::complex<float>> roots;
  std::vector<std::complex<float>> bins;

  void run() {
    const Index length = std::ssize(signal);
    for (Index i = 0, reversed = 0; i < length; ++i) {
      bins[reversed] = signal[i];
      Index bit = length / 2;
      for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
      reversed |= bit;
    }
    for (Index half = 1; half < length; half *= 2) {
      const Index root_step = length / (2 * half);
      for (Index block = 0; block < length; block += 2 * half) {
        for (Index k = 0; k < half; ++k) {
          const std::complex<float> odd = bins[block + half + k] * roots[k * root_step];
          bins[block + half + k] = bins[block + k] - odd;
          bins[block + k] += odd;
        }
      }
    }
  }
};

PreparedTransform prepare_radix2(std::span<const float> signal) {
  if (!std::has_single_bit(signal.size())) return {};
  const auto fft = std::make_shared<Radix2>();
  fft->signal = signal;
  fft->bins.resize(signal.size());
  for (Index k = 0; k < std::ssize(signal) / 2; ++k)
    fft->roots.push_back(cpu::unit_root(k, std::ssize(signal)));
  return {[fft] { fft->run(); }, reinterpret_cast<const float*>(fft->bins.data())};
}

}  // namespace
}  // namespace centerburst::benchmark

int main(int argc, char** argv) {
  using namespace centerburst;
  try {
    if (argc != 2) throw std::invalid_argument("usage: length_benchmark PLOT.svg");
    // Measuring the longest plans takes FFTW minutes, which /etc/fftw/wisdomf can save.
    fftwf_import_system_wisdom();
    std::vector<Contender> contenders = backend_contenders();
    contenders.push_back({"FFTW", benchmark::prepare_fftw});
    contenders.push_back({"radix-2", benchmark::prepare_radix2});
    const LengthSweep sweep = sweep_lengths(contenders, default_sweep_lengths(), 5);
    fmt::print("{}", sweep.to_table());
    write_text_file(argv[1], sweep.to_plot().to_svg());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
