#include "tools/bench/pass_study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pipeline/runner.hpp"

namespace centerburst {
namespace {

/// The reference transforms about this many points a thread in one repeat, some 50 ms of work.
constexpr Index reference_points = Index{1} << 21;

Shape extent_to_measure(BackendKind kind, const Options& run, const Chain& chain,
                        const Shape& extent) {
  if (kind != BackendKind::reference) return extent;
  const Program& program = chain.program;
  const Index length = chain.output.bins ? chain.output.bins->transform_length : 0;
  const Index points =
      std::max(program.samples, length) * run.get<Index>("fft_passes") * program.inputs_per_pixel();
  return grow_cell(extent, Shape(extent.size(), 1),
                   cpu_threads(run) * ceil_div(reference_points, points));
}

/// `startup` has been running since before the backend was first asked for.
void study_backend(BackendKind kind, const Stopwatch& startup, const OpenedInput& input,
                   ResidentCube& cube, const std::vector<Index>& all_passes, PassStudy& study) {
  const engine::Plan& plan = *input.plan;
  double setup_seconds = 0;
  for (const Index passes : all_passes) {
    Options run = input.config.run;
    run.set("fft_passes", passes);
    const Shape extent = extent_to_measure(kind, run, plan.spectra(), cube.extent());
    const auto run_once = [&] {
      cube.fit_plan({kind, run}, extent);
      engine::Runner runner(plan);
      ArraySink sink = cube.sink();
      runner.run(cube.source(), sink);
      return runner.tally().seconds.tiles;
    };

    run.set("validate", "none");
    cube.fit_plan({kind, run}, extent);
    const double copying_seconds = cube.move_to_backend();
    Timing timing{};
    {
      engine::Runner runner(plan);
      runner.reserve(plan.spectra());
      if (passes == all_passes.front()) {
        setup_seconds = startup.seconds() - copying_seconds;
        study.descriptions.emplace_back(kind, plan.backend(plan.spectra()).description());
      }
      ArraySink sink = cube.sink();
      timing = time_repeats(study.repeats, [&] { runner.run(cube.source(), sink); });
    }

    // One more run validates a sample. On the GPU it has one worker: nothing overlaps then, so the
    // GPU's own clock tells the steps apart.
    if (validation_mode(input.config.run) != Validate::none) run.set("validate", "sample");
    if (kind == BackendKind::cuda) run.set("threads", Index{1});
    const bool runs_again = kind == BackendKind::cuda || validation_mode(run) != Validate::none;
    const TileSeconds alone = runs_again ? run_once() : TileSeconds{};
    const double scale = static_cast<double>(study.pixels) / static_cast<double>(volume(extent));
    const TileSeconds steps =
        kind == BackendKind::cuda ? alone : TileSeconds{.compute = timing.median * scale};
    study.results.push_back(
        {.backend = kind,
         .passes = passes,
         .seconds = {timing.median * scale, timing.fastest * scale, timing.slowest * scale},
         .measured_pixels = volume(extent),
         .transfer_seconds = steps.upload + steps.download,
         .compute_seconds = steps.compute,
         .setup_seconds = setup_seconds});
  }
}

}  // namespace

PassStudy study_passes(const OpenedInput& input, const std::vector<Index>& passes, Index repeats) {
  ResidentCube cube(input);
  PassStudy study{.pixels = volume(cube.extent()), .repeats = repeats};
  Stopwatch startup;
  for (const BackendKind kind : present_backends(input.config.run)) {
    study_backend(kind, startup, input, cube, passes, study);
    startup.lap();
  }
  return study;
}

const PassResult* PassStudy::find(BackendKind backend, Index passes) const {
  const auto found = std::ranges::find_if(results, [&](const PassResult& result) {
    return result.backend == backend && result.passes == passes;
  });
  return found != results.end() ? &*found : nullptr;
}

std::optional<Index> PassStudy::gpu_overtakes_at() const {
  struct Point {
    double passes;
    double gpu_lead;
  };
  std::vector<Point> points;
  for (const PassResult& gpu : results) {
    const PassResult* cpu = find(BackendKind::cpu, gpu.passes);
    if (gpu.backend != BackendKind::cuda || cpu == nullptr) continue;
    points.push_back({static_cast<double>(gpu.passes), cpu->seconds.median + cpu->setup_seconds -
                                                           gpu.seconds.median - gpu.setup_seconds});
    if (points.back().gpu_lead > 0) break;
  }
  if (points.empty()) return std::nullopt;
  const Point last = points.back();
  if (points.size() == 1)
    return last.gpu_lead > 0 ? std::optional<Index>(std::llround(last.passes)) : std::nullopt;
  const Point before = points[points.size() - 2];
  const double gain_per_pass = (last.gpu_lead - before.gpu_lead) / (last.passes - before.passes);
  if (gain_per_pass <= 0) return std::nullopt;
  return static_cast<Index>(std::floor(last.passes - last.gpu_lead / gain_per_pass)) + 1;
}

Json PassStudy::to_json() const {
  std::vector<Json> rows;
  rows.reserve(results.size());
  for (const PassResult& result : results) {
    rows.push_back(
        Json::object({{"backend", to_string(result.backend)},
                      {"passes", result.passes},
                      {"seconds", result.seconds.median},
                      {"fastest_seconds", result.seconds.fastest},
                      {"slowest_seconds", result.seconds.slowest},
                      {"transfer_seconds", result.transfer_seconds},
                      {"compute_seconds", result.compute_seconds},
                      {"setup_seconds", result.setup_seconds},
                      {"spectra_per_second", static_cast<double>(pixels) / result.seconds.median},
                      {"measured_pixels", result.measured_pixels}}));
  }
  std::vector<Json::Member> backends;
  backends.reserve(descriptions.size());
  for (const auto& [kind, description] : descriptions)
    backends.push_back({to_string(kind), description});
  const std::optional<Index> overtakes = gpu_overtakes_at();
  return Json::object({{"pixels", pixels},
                       {"repeats", repeats},
                       {"backends", Json::object(backends)},
                       {"results", Json::array(rows)},
                       {"gpu_overtakes_at_passes", overtakes ? Json(*overtakes) : Json()}});
}

Plot PassStudy::to_plot() const {
  Plot plot{fmt::format("{} spectra, host memory to host memory", pixels), "FFT passes", "seconds"};
  for (const PassResult& result : results) {
    const auto passes = static_cast<double>(result.passes);
    const bool is_scaled = result.measured_pixels < pixels;
    plot.add(is_scaled ? "reference (scaled)" : to_string(result.backend), passes,
             result.seconds.median);
    if (result.backend == BackendKind::cuda)
      plot.add("cuda with set-up", passes, result.seconds.median + result.setup_seconds);
  }
  return plot;
}

}  // namespace centerburst
