// A job on a GPU that another program has nearly filled.

#include <cuda_runtime_api.h>

#include "datasets/simulator/simulated_file.hpp"
#include "pipeline/job/job.hpp"
#include "tests/support/executions.hpp"

namespace centerburst::test {
namespace {

class CrowdedGpu : public OnEveryExecution {};
INSTANTIATE_TEST_SUITE_P(On, CrowdedGpu, testing::Values(execution_cases().back()),
                         testing::PrintToStringParamName());

TEST_P(CrowdedGpu, ShrinksTheTilesAndGivesTheSameSpectra) {
  const std::filesystem::path folder =
      std::filesystem::path(testing::TempDir()) / "centerburst-crowded";
  const std::filesystem::path config =
      write_simulation({{128, 128}, 2000, 1000}, {folder / "cube.h5"});
  const auto restore = [&] {
    OpenedInput input(read_config(
        load_tree(config),
        {{"run={backend: cuda, tile_pixels: 8192}", "test"}, {"output.compression=gzip", "test"}}));
    const Summary summary = run_job(input, {});
    const auto spectra = open_cube(summary.output_path, "/spectra");
    return std::pair(summary.tile_pixels,
                     read_as_doubles(*spectra, Box::whole(spectra->info().shape)));
  };
  const auto [roomy_tile, expected] = restore();

  std::size_t free = 0;
  std::size_t total = 0;
  void* memory = nullptr;
  ASSERT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&memory, free - 48 * mebibyte), cudaSuccess);
  const std::shared_ptr<void> crowd(memory, cudaFree);
  const auto [small_tile, found] = restore();
  EXPECT_LT(small_tile, roomy_tile);
  EXPECT_TRUE(found == expected);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace centerburst::test
