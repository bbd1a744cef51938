#include "datasets/opened_input.hpp"

#include "datasets/own_paths.hpp"
#include "datasets/placeholders.hpp"
#include "datasets/recorded_processing.hpp"
#include "datasets/recorded_values.hpp"
#include "datasets/sweep_input.hpp"
#include "pipeline/instrument.hpp"

namespace centerburst {

std::string_view location_key(const Options& source) {
  if (source.name() != "input") return "path";
  return source.find<std::string>("frames")   ? "frames"
         : source.find<std::string>("sweeps") ? "sweeps"
                                              : "path";
}

std::string location_of(const Options& source) {
  return source.get<std::string>(location_key(source));
}

CubeKeys keys_of(const Options& source) {
  return {fmt::format("{}.{}", source.name(), location_key(source)), source.name() + ".dataset"};
}

std::unique_ptr<CubeReader> open_cube_of(const Options& source) {
  return open_cube(location_of(source), source.find<std::string>("dataset"), keys_of(source));
}

bool is_compared_with_input(const Options& source) {
  return source.name() == "ratio.background" || source.name().starts_with("calibration.");
}

bool gives_zpd_index(const Config& config) {
  const Index zpd = find_stage(config.stages, "zpd");
  return zpd >= 0 && config.stages[zpd].options.find<Index>("index");
}

OpenedFiles::OpenedFiles(Config& config, Embedder embedder) : embedder_(std::move(embedder)) {
  if (config.awaiting_file) adopt_recorded_processing(config);
  // A mistake in the config is reported before any in the input.
  read_opd_step(config);
  std::optional<SweepInput> sweeps;
  std::shared_ptr<const CubeReader> input = embedder_.input;
  if (!input && location_key(config.input) == "sweeps") input = sweeps.emplace(config).cube();
  input_ = &add(config.input, input ? input : open_cube_of(config.input));
  locate_own_paths(config);
  for (Options* source : config.sources()) {
    const auto path = source->find<std::string>("path");
    if (const auto array = embedder_.find_array ? embedder_.find_array(*source) : nullptr) {
      // Its name may be that of a dataset alone.
      if (!path) source->set("path", source->get<std::string>("dataset"));
      add(*source, array);
      continue;
    }
    source->set("path", path ? fill_placeholders(*path, config) : location_of(config.input));
    add(*source, sweeps ? sweeps->open_source(*source) : open_cube_of(*source));
  }
}

const CubeReader& OpenedFiles::add(Options& source, const std::shared_ptr<const CubeReader>& cube) {
  const std::string dataset = cube->info().dataset;
  source.set("dataset", dataset);
  look_up_attributes(source, *cube, title(source));
  look_up_unit(source, *cube, title(source));
  for (const std::filesystem::path& file : cube->info().files) {
    paths_.push_back(file);
    if (!embedder_.input) states_.try_emplace(file, file);
  }
  return *cubes_.try_emplace({location_of(source), dataset}, cube).first->second;
}

void OpenedFiles::require_unchanged() const {
  for (const auto& [path, state] : states_) state.require_unchanged();
}

bool OpenedFiles::any_was_misread() const {
  return std::ranges::any_of(cubes_,
                             [](const auto& entry) { return entry.second->info().was_misread; });
}

const CubeReader& OpenedFiles::cube(const Options& source) const {
  return *cubes_.at({location_of(source), source.get<std::string>("dataset")});
}

std::shared_ptr<const Source> OpenedFiles::open(const Options& source) const {
  return cubes_.at({location_of(source), source.get<std::string>("dataset")});
}

std::string OpenedFiles::title(const Options& source) const {
  if (const auto found = cubes_.find({location_of(source), source.get<std::string>("dataset")});
      found != cubes_.end() && found->second->info().files.empty())
    return location_of(source);
  return fmt::format("{} in {}", source.get<std::string>("dataset"), location_of(source));
}

bool OpenedFiles::has_sweep_axis(const Options& source) const {
  return cube(source).measurement().sweep_axis.has_value();
}

std::shared_ptr<const Callback> OpenedFiles::callback(const Options& stage) const {
  if (embedder_.find_callback) return embedder_.find_callback(stage);
  stage.reject("is for programs that embed the library, and restore has none to call. Remove it.");
}

std::vector<double> OpenedFiles::wavenumbers(const Options& source) const {
  return recorded_wavenumbers(cube(source), location_of(source));
}

std::shared_ptr<engine::Plan> plan_files(const Config& config, const OpenedFiles& files) {
  return std::make_shared<engine::Plan>(config, files.describe(config.input), files);
}

}  // namespace centerburst
