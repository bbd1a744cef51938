#include "pipeline/job/opened_input.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "datasets/repeated_cube.hpp"
#include "pipeline/backends.hpp"
#include "pipeline/correlation/registration.hpp"
#include "pipeline/instrument.hpp"
#include "pipeline/memory_budget.hpp"

namespace centerburst {

OpenedCubes::OpenedCubes(Config& config) {
  // A mistake in the config is reported before any in the input.
  read_opd_step(config);
  input_ = &add(config.input);
  // Integers that are read as floats have a maximum that only the file knows.
  if (const auto level = input_->measurement().saturation_level;
      level && !config.instrument.find<double>("saturation_level"))
    config.instrument.set("saturation_level", *level);
  for (Options* source : config.sources()) {
    if (!source->find<std::string>("path"))
      source->set("path", config.input.get<std::string>("path"));
    add(*source);
  }
}

const CubeReader& OpenedCubes::add(Options& source) {
  const auto path = source.get<std::string>("path");
  auto cube = open_cube(path, source.find<std::string>("dataset"),
                        {source.name() + ".path", source.name() + ".dataset"});
  const std::string dataset = cube->info().dataset;
  source.set("dataset", dataset);
  std::ranges::copy(cube->info().files, std::back_inserter(files_));
  return *cubes_.try_emplace({path, dataset}, std::move(cube)).first->second;
}

const CubeReader& OpenedCubes::at(const Options& source) const {
  return *cubes_.at({source.get<std::string>("path"), source.get<std::string>("dataset")});
}

std::unique_ptr<CubeReader> OpenedCubes::open(const Feed& feed) const {
  return repeat_cube(feed.source ? at(*feed.source) : input(), feed.stored, feed.shape);
}

ArrayInfo OpenedCubes::describe(const Options& source) const {
  const CubeInfo& info = at(source).info();
  return {info.shape, info.format,
          fmt::format("{} in {}", info.dataset, source.get<std::string>("path"))};
}

std::vector<double> OpenedCubes::read_values(const Options& source) const {
  return read_as_doubles(at(source), Box::whole(at(source).info().shape));
}

std::shared_ptr<const Callback> OpenedCubes::callback(const Options& stage) const {
  stage.reject("is for programs that embed the library, and restore has none to call. Remove it.");
}

OpenedInput::OpenedInput(Config given, const PlanLookup& known_plan)
    : config(std::move(given)), cubes(config), plan([&] {
        const JobPlan* known = known_plan ? known_plan(config, cubes) : nullptr;
        return known != nullptr ? *known : JobPlan(config, cubes.describe(config.input), &cubes);
      }()) {}

void OpenedInput::measure_motion(const Monitor& monitor, BackendKind backend) {
  if (!plan.pending) return;
  const Shape& shape = cubes.input().info().shape;
  Progress progress(monitor, "measuring the motion", frames_to_register(plan));
  const FrameSupply supply{
      .samples = [&](const Box& box) { return read_as_doubles(cubes.input(), box); },
      .map =
          [&](const Feed& map, const Box& box) {
            return read_as_doubles(*cubes.open({map.source, map.stored, shape}), box);
          },
      .advance = [&](Index frames) { progress.advance(frames); }};
  const MemoryBudget budget(config.run, plan.reserved_bytes);
  budget.require(cubes.input().scratch_bytes(), "unpacking one chunk of the input");
  Constants<double> offsets =
      register_frames(plan, supply,
                      {backend, appetite(backend, config.run, plan.spectra).workers, budget.left(),
                       cubes.input().scratch_bytes(), [&] { enter_backend(backend, config.run); }});
  plan = JobPlan(config, cubes.describe(config.input), &cubes, std::move(offsets));
}

std::vector<double> read_as_doubles(const CubeReader& cube, const Box& box) {
  return visit_type(cube.info().format.type, [&]<class T>(T) {
    std::vector<T> stored(volume(box.extent) * cube.info().format.parts());
    ReadScratch scratch;
    cube.read(box, reinterpret_cast<std::byte*>(stored.data()), scratch);
    return std::vector<double>(stored.begin(), stored.end());
  });
}

}  // namespace centerburst
