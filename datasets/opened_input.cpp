#include "datasets/opened_input.hpp"

#include "datasets/recorded_values.hpp"
#include "pipeline/instrument.hpp"

namespace centerburst {

std::string with_stem(std::string path, const Config& config) {
  constexpr std::string_view placeholder = "{stem}";
  const std::string stem = std::filesystem::path(config.input.get<std::string>("path")).stem();
  for (std::size_t at = path.find(placeholder); at != std::string::npos;
       at = path.find(placeholder, at)) {
    path.replace(at, placeholder.size(), stem);
    at += stem.size();
  }
  return path;
}

OpenedFiles::OpenedFiles(Config& config) {
  // A mistake in the config is reported before any in the input.
  read_opd_step(config);
  input_ = &add(config.input);
  for (Options* source : config.sources()) {
    const auto path = source->find<std::string>("path");
    source->set("path", path ? with_stem(*path, config) : config.input.get<std::string>("path"));
    add(*source);
  }
}

const CubeReader& OpenedFiles::add(Options& source) {
  const auto path = source.get<std::string>("path");
  auto cube = open_cube(path, source.find<std::string>("dataset"),
                        {source.name() + ".path", source.name() + ".dataset"});
  const std::string dataset = cube->info().dataset;
  source.set("dataset", dataset);
  look_up_attributes(source, *cube, title(source));
  for (const std::filesystem::path& file : cube->info().files)
    states_.try_emplace(paths_.emplace_back(file), file);
  return *cubes_.try_emplace({path, dataset}, std::move(cube)).first->second;
}

void OpenedFiles::require_unchanged() const {
  for (const auto& [path, state] : states_) state.require_unchanged();
}

bool OpenedFiles::any_was_misread() const {
  return std::ranges::any_of(cubes_,
                             [](const auto& entry) { return entry.second->info().was_misread; });
}

const CubeReader& OpenedFiles::cube(const Options& source) const {
  return *cubes_.at({source.get<std::string>("path"), source.get<std::string>("dataset")});
}

std::shared_ptr<const Source> OpenedFiles::open(const Options& source) const {
  return cubes_.at({source.get<std::string>("path"), source.get<std::string>("dataset")});
}

std::string OpenedFiles::title(const Options& source) const {
  return fmt::format("{} in {}", source.get<std::string>("dataset"),
                     source.get<std::string>("path"));
}

std::shared_ptr<const Callback> OpenedFiles::callback(const Options& stage) const {
  stage.reject("is for programs that embed the library, and restore has none to call. Remove it.");
}

std::vector<double> OpenedFiles::wavenumbers(const Options& source) const {
  return recorded_wavenumbers(cube(source), source.get<std::string>("path"));
}

std::shared_ptr<engine::Plan> plan_files(const Config& config, const OpenedFiles& files) {
  return std::make_shared<engine::Plan>(config, files.describe(config.input), files);
}

}  // namespace centerburst
