// A job on a GPU that another program has nearly filled.

#include <cuda_runtime_api.h>

#include "datasets/config_file.hpp"
#include "pipeline/auto_rule.hpp"
#include "tests/support/executions.hpp"
#include "tools/restore/restore_file.hpp"
#include "tools/simulate/simulated_file.hpp"

namespace centerburst::test {
namespace {

std::shared_ptr<void> leave_free(Index bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  void* memory = nullptr;
  EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  EXPECT_EQ(cudaMalloc(&memory, free - bytes), cudaSuccess);
  return {memory, cudaFree};
}

class CrowdedGpu : public OnEveryExecution {};
INSTANTIATE_TEST_SUITE_P(On, CrowdedGpu, testing::Values(execution_cases().back()),
                         testing::PrintToStringParamName());

TEST_P(CrowdedGpu, ShrinksTheTilesAndGivesTheSameSpectra) {
  const std::filesystem::path folder =
      std::filesystem::path(testing::TempDir()) / "centerburst-crowded";
  const std::filesystem::path config =
      write_simulation({{128, 128}, 2000, 1000}, {folder / "cube.h5"});
  const auto restore = [&] {
    const OpenedInput input(read_config(
        load_tree(config),
        {{"run={backend: cuda, tile_pixels: 8192}", "test"}, {"output.compression=gzip", "test"}}));
    const Summary summary = restore_file(input, {});
    const auto spectra = open_cube(summary.output_path, "/spectra");
    return std::pair(summary.tile_pixels,
                     read_as_doubles(*spectra, Box::whole(spectra->info().shape)));
  };
  const auto [roomy_tile, expected] = restore();

  const auto crowd = leave_free(48 * mebibyte);
  const auto [small_tile, found] = restore();
  EXPECT_LT(small_tile, roomy_tile);
  EXPECT_TRUE(found == expected);
  std::filesystem::remove_all(folder);
}

TEST_P(CrowdedGpu, IsPassedOverByAutoIfNothingFits) {
  const engine::Plan plan(
      read_config(parse_tree("{instrument: {opd_step_cm: 1}, stages: [fft: {length: 4000000}], "
                             "run: {threads: 1}}",
                             {"test", {}})),
      {{1000, 128}, {SampleType::uint16}}, NoSources());
  EXPECT_EQ(choose_backend(plan).kind, BackendKind::cuda);
  const auto crowd = leave_free(16 * mebibyte);
  const BackendChoice choice = choose_backend(plan);
  EXPECT_EQ(choice.kind, BackendKind::cpu);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "GPU", choice.reason);
}

}  // namespace
}  // namespace centerburst::test
