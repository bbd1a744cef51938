#include "datasets/own_paths.hpp"

#include "datasets/opened_input.hpp"
#include "datasets/placeholders.hpp"
#include "stages/path_options.hpp"

namespace centerburst {
namespace {

bool is_laid_out_like_input(const Options& source, const Config& config) {
  const auto dataset_of = [](const Options& options) {
    return rooted_dataset(options.find<std::string>("dataset").value_or(""));
  };
  std::error_code unreachable;
  return dataset_of(source) == dataset_of(config.input) &&
         !std::filesystem::equivalent(fill_placeholders(source.get<std::string>("path"), config),
                                      location_of(config.input), unreachable);
}

}  // namespace

void locate_own_paths(Config& config) {
  const Options* laser = config.instrument.find_source("laser_signal");
  const bool is_beside_input = laser != nullptr && !laser->find<std::string>("path");
  for (Options* source : config.sources()) {
    const auto file = source->find<std::string>("path");
    if (!file || !holds_interferograms(*source)) continue;
    if (is_beside_input && source->find_source("laser_signal") == nullptr &&
        is_laid_out_like_input(*source, config))
      source->set_source("laser_signal", *laser);
    for (Options* own : source->sources()) {
      if (!own->name().ends_with(".emissivity") && !own->find<std::string>("path"))
        own->set("path", *file);
    }
  }
}

}  // namespace centerburst
