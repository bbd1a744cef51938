// Tiles that are not one run of the caller's arrays cross the bus in rows if those are pinned.

#include <cuda_runtime_api.h>

#include "centerburst/centerburst.hpp"
#include "tests/support/executions.hpp"
#include "tests/support/recipes.hpp"

namespace centerburst::test {
namespace {

class PinnedArrays : public OnEveryExecution {
 protected:
  template <class T>
  static auto pin(std::vector<T>& values) {
    EXPECT_EQ(cudaHostRegister(values.data(), values.size() * sizeof(T), 0), cudaSuccess);
    return std::unique_ptr<void, cudaError_t (*)(void*)>(values.data(), cudaHostUnregister);
  }

  static void expect_as_pageable(const Recipe& recipe, const Shape& shape, Index opd_axis) {
    std::vector<std::uint16_t> readings = counts(shape, opd_axis);
    const ConstArray input(readings.data(), shape);
    const std::vector<float> expected = restored(recipe, input, execution());

    const Plan plan(recipe, input.layout(), execution(), Validate::sample);
    std::vector<float> spectra(expected.size(), NAN);
    const auto pinned_input = pin(readings);
    const auto pinned_output = pin(spectra);
    Runner runner(plan);
    runner.run(input, {{spectra.data(), plan.products().spectra.shape}});
    EXPECT_TRUE(spectra == expected);
    EXPECT_EQ(runner.validation().pixels, 256);
    EXPECT_TRUE(runner.warnings().empty());
  }
};
INSTANTIATE_TEST_SUITE_P(On, PinnedArrays,
                         testing::Values(ExecutionCase{"cuda_host", BackendKind::cuda,
                                                       Memory::host}),
                         testing::PrintToStringParamName());

TEST_P(PinnedArrays, ServeAStackOfFrames) {
  expect_as_pageable(recipe_for("dc_removal, phase_correction, fft: {zero_fill: 2}",
                                {"input.opd_axis=0", "run.tile_pixels=1024"}),
                     {128, 9, 512}, 0);
}

TEST_P(PinnedArrays, ServeAPushBroomScan) {
  // Tiles are long in the flight's direction, so each has only some rows of every line.
  for (const std::string speed : {"1", "0.8"}) {
    expect_as_pageable(
        recipe_for("dc_removal, phase_correction, fft: {zero_fill: 2}",
                   {"instrument.scan={columns_per_frame: " + speed + "}", "run.tile_pixels=4000"}),
        {500, 70, 128}, 2);
  }
}

}  // namespace
}  // namespace centerburst::test
