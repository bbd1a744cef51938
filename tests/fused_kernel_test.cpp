#include <fmt/core.h>

#include <cmath>

#include "tests/support/backends.hpp"
#include "tests/support/signals.hpp"

namespace centerburst::test {
namespace {

using FusedKernel = OnEveryBackend;
INSTANTIATE_TEST_SUITE_P(On, FusedKernel, testing::Values(BackendCase{"cuda", "backend: cuda"}),
                         testing::PrintToStringParamName());

double distance(const Restored& found, const Restored& expected) {
  double difference = 0;
  double norm = 0;
  for (std::size_t pixel = 0; pixel < expected.spectra.size(); ++pixel) {
    for (std::size_t k = 0; k < expected.spectra[pixel].size(); ++k) {
      difference += std::norm(found.spectra[pixel][k] - expected.spectra[pixel][k]);
      norm += std::norm(expected.spectra[pixel][k]);
    }
  }
  return std::sqrt(difference / norm);
}

/// Spikes, whose phase is determined at every wavenumber, over noise.
Cube spiky_cube(Index samples, SampleType type) {
  Cube cube{{}, type};
  for (const Index zpd : {Index{0}, samples / 3, samples - 2}) {
    cube.rows.push_back(noise(samples, zpd, 9000, 9100));
    cube.rows.back()[zpd] = 30000;
  }
  return cube;
}

TEST_P(FusedKernel, AgreesWithCufftAndTheReferenceInEveryVariant) {
  for (Index length = 64; length <= 16384; length *= 2) {
    for (const SampleType type : {SampleType::uint16, SampleType::int16, SampleType::float32}) {
      for (const auto& [samples, phase] :
           {std::pair{length - 1, "phase_correction,"},
            {length / 2 - 5, "phase_correction,"},
            {length, "phase_correction: {method: magnitude},"},
            {length - 9, "phase_correction: {method: mertz_signed},"},
            {length - 2, "phase_correction: {half_width: 12, length: 32},"},
            {length / 2, "phase_correction: {method: mertz_signed, half_width: 4, length: 8},"},
            {length / 4, ""}}) {
        const std::string stages =
            fmt::format("dc_removal, apodization, {} fft: {{length: {}}}", phase, length);
        SCOPED_TRACE(fmt::format("{} samples of {}: {}", samples, to_string(type), stages));
        const Cube cube = spiky_cube(samples, type);
        const Restored fused = restore(stages, cube);
        const Restored cufft = restore(stages, cube, {.force_cufft = true});
        EXPECT_TRUE(fused.backend_description.ends_with("fused kernel"));
        EXPECT_TRUE(cufft.backend_description.ends_with("cuFFT"));
        EXPECT_LT(distance(fused, cufft), accuracy);
        EXPECT_LT(fused.largest_error, accuracy);
      }
    }
  }
}

TEST_P(FusedKernel, TakesWhatFitsASmallerGpu) {
  struct Case {
    Index shared_kb;
    Index longest_fused;
  };
  for (const auto [shared_kb, longest_fused] : {Case{48, 4096}, Case{64, 4096}, Case{99, 8192}}) {
    for (Index length = 64; length <= 16384; length *= 2) {
      for (const char* corrections : {"", "despike, nonlinearity: {coefficients: [1, 1e-6]},"}) {
        const std::string stages =
            fmt::format("{} dc_removal, apodization, phase_correction, fft: {{length: {}}}",
                        corrections, length);
        SCOPED_TRACE(fmt::format("{} KB: {}", shared_kb, stages));
        const Restored restored = restore(stages, spiky_cube(length - 3, SampleType::uint16),
                                          {.gpu_shared_kb = shared_kb});
        EXPECT_EQ(restored.backend_description.ends_with("fused kernel"), length <= longest_fused);
        EXPECT_LT(restored.largest_error, accuracy);
      }
    }
  }
}

}  // namespace
}  // namespace centerburst::test
