#include "pipeline/study/pass_study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pipeline/validator.hpp"

namespace centerburst {
namespace {

/// The reference transforms about this many points a thread in one repeat, some 50 ms of work.
constexpr Index reference_points = Index{1} << 21;

Shape extent_to_measure(BackendKind kind, const Options& run, const CubePlan& plan,
                        const Shape& extent) {
  if (kind != BackendKind::reference) return extent;
  const Program& program = plan.program;
  const Index points = std::max(program.samples, plan.output.transform_length) * program.passes *
                       program.inputs_per_pixel();
  return grow_cell(extent, Shape(extent.size(), 1),
                   cpu_threads(run) * ceil_div(reference_points, points));
}

void validate(const Options& run, const CubePlan& plan, const ResidentTiles& tiles,
              const Shape& extent) {
  if (run.get<std::string>("validate") == "none") return;
  Validator validator(plan, run.get<double>("tolerance"));
  for (const Index number : sample_of_pixels(volume(extent), plan.program.inputs_per_pixel())) {
    const auto [batch, pixel] = tiles.find(unravel(number, extent));
    validator.check(batch, pixel, fmt::format("pixel {}", number));
  }
}

/// `startup` has been running since before the backend was first asked for.
void study_backend(BackendKind kind, const Stopwatch& startup, const Options& options,
                   CubePlan& plan, const ResidentCube& cube, const std::vector<Index>& all_passes,
                   PassStudy& study) {
  enter_backend(kind, options);
  std::optional<ResidentTiles> tiles;
  double setup_seconds = 0;
  for (const Index passes : all_passes) {
    plan.program.passes = passes;
    const Shape extent = extent_to_measure(kind, options, plan, cube.extent);
    const auto backend = make_backend(kind, options, plan);
    // Pinning takes long enough to be done only once.
    if (!tiles || kind != BackendKind::cuda)
      tiles.emplace(kind, *backend, options, plan, cube, extent);
    ResidentRun run(*backend, *tiles);
    if (passes == all_passes.front()) {
      setup_seconds = startup.seconds() - tiles->filling_seconds();
      study.descriptions.emplace_back(kind, backend->description());
    }
    const Timing timing = time_repeats(study.repeats, [&] { run.run(); });
    validate(options, plan, *tiles, extent);

    const double scale = static_cast<double>(study.pixels) / static_cast<double>(volume(extent));
    // With one worker nothing overlaps, so the GPU's own clock tells the steps apart.
    const RunnerSeconds steps =
        kind == BackendKind::cuda ? run.run(1) : RunnerSeconds{.compute = timing.median * scale};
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

PassStudy study_passes(const Options& run, CubePlan plan, const ResidentCube& cube,
                       const std::vector<Index>& passes, Index repeats) {
  PassStudy study{.pixels = volume(cube.extent), .repeats = repeats};
  Stopwatch startup;
  for (const BackendKind kind : present_backends(run)) {
    study_backend(kind, startup, run, plan, cube, passes, study);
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
