// What the library promises about a caller's CUDA stream.

#include <cuda_runtime_api.h>

#include <atomic>

#include "centerburst/centerburst.hpp"
#include "core/stopwatch.hpp"
#include "tests/support/executions.hpp"
#include "tests/support/recipes.hpp"
#include "tests/support/thermal_views.hpp"

namespace centerburst::test {
namespace {

class OnAStream : public OnEveryExecution {
 protected:
  /// `enqueue` must return while the stream is held up, and must be capturable. Either way it must
  /// fill `values` with `expected`.
  void check(const std::function<void(cudaStream_t)>& enqueue, std::vector<float>& values,
             const Array& output, const std::vector<float>& expected) {
    cudaStream_t stream = nullptr;
    ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
    struct Gate {
      std::atomic<bool> is_open = false;
      std::atomic<bool> has_given_up = false;
    } gate;
    const auto hold = [](void* own) {
      auto& waiting = *static_cast<Gate*>(own);
      for (const Stopwatch watch; !waiting.is_open && !waiting.has_given_up;)
        waiting.has_given_up = watch.seconds() > 10;
    };
    const auto clear = [&] {
      cudaMemsetAsync(output.data(), 0, values.size() * sizeof(float), stream);
    };
    cudaLaunchHostFunc(stream, hold, &gate);
    clear();
    enqueue(stream);
    gate.is_open = true;
    EXPECT_EQ(finished(values), expected);
    EXPECT_FALSE(gate.has_given_up) << "the call waited for the stream";

    // In this mode, an allocation or a wait ends the capture with an error.
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    enqueue(stream);
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiate(&ready, graph), cudaSuccess);
    for (int launch = 0; launch < 2; ++launch) {
      clear();
      ASSERT_EQ(cudaGraphLaunch(ready, stream), cudaSuccess);
      EXPECT_EQ(finished(values), expected);
    }
    cudaGraphExecDestroy(ready);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
  }
};
INSTANTIATE_TEST_SUITE_P(On, OnAStream, testing::Values(execution_cases().back()),
                         testing::PrintToStringParamName());

TEST_P(OnAStream, ARunNeitherWaitsNorAllocates) {
  const Shape shape{128, 6, 128};
  const std::vector<std::uint16_t> samples = counts(shape, 2);
  const std::vector<std::uint16_t> background = counts({128}, 0, 2);
  const std::string usual = usual_stages;
  for (const auto& [stages, key] : std::vector<std::pair<std::string, std::string>>{
           {usual, "input.opd_axis=0"},
           {usual + ": {length: 20000}", "input.opd_axis=2"},
           {"despike, " + usual +
                ", ratio: {background: empty, result: transmittance}, replace_flagged",
            "input.sweep_axis=1"},
           {usual, "instrument.scan.columns_per_frame=1.5"},
           {"matched_filter: {reference: empty}", "input.opd_axis=2"}}) {
    SCOPED_TRACE(stages);
    Recipe recipe = recipe_for(stages, {key});
    recipe.sources.emplace("empty", ConstArray(background.data(), {128}));
    const ConstArray input = in(samples, shape);
    const Plan plan(recipe, input.layout(), execution());
    Runner runner(plan, Memory::device);
    std::vector<float> spectra(plan.products().spectra.count());
    const Array output = out(spectra, Shape(plan.products().spectra.shape));
    check([&](cudaStream_t stream) { runner.run(input, {output}, {stream}); }, spectra, output,
          restored(recipe, {samples.data(), shape}, execution()));
  }
}

TEST_P(OnAStream, NorDoesTheSurveyOfSweeps) {
  const ThermalViews views;
  const ConstArray input = in(views.slipped, Shape(views.shape));
  for (const bool co_adds : {false, true}) {
    const Plan plan(views.recipe(co_adds), input.layout(), execution());
    Runner runner(plan, Memory::device);
    std::vector<float> spectra(plan.products().spectra.count());
    const Array output = out(spectra, Shape(plan.products().spectra.shape));
    check([&](cudaStream_t stream) { runner.run(input, {output}, {stream}); }, spectra, output,
          restored(views.recipe(co_adds), {views.slipped.data(), views.shape}, execution()));
  }
}

TEST_P(OnAStream, NorDoesATransformOrAFilter) {
  const std::vector<std::uint16_t> noise = counts({2000}, 0);
  std::vector<float> x(noise.begin(), noise.end());
  std::vector<float> expected(x.size());
  std::vector<float> y(x.size());
  const Array input = out(x, {10, 200});
  const Array output = out(y, {10, 200});

  MatchedFilter filter({noise.data(), {30}}, 200, {.circular = true}, execution());
  filter.run({x.data(), {10, 200}}, {expected.data(), {10, 200}});
  check([&](cudaStream_t stream) { filter.run(input, output, stream); }, y, output, expected);

  const auto as_complex = [](void* data, Memory memory) {
    return Array(static_cast<std::complex<float>*>(data), {10, 100}, memory);
  };
  Transform transform({10, 100}, execution());
  transform.inverse(as_complex(x.data(), Memory::host), as_complex(expected.data(), Memory::host));
  check(
      [&](cudaStream_t stream) {
        transform.inverse(as_complex(input.data(), Memory::device),
                          as_complex(output.data(), Memory::device), stream);
      },
      y, output, expected);
  expect_error(
      [&] {
        transform.forward(as_complex(input.data(), Memory::host),
                          as_complex(y.data(), Memory::host));
      },
      "lies on a GPU");
}

}  // namespace
}  // namespace centerburst::test
