#include "pipeline/chain_set.hpp"

#include <algorithm>

#include "pipeline/chain_builder.hpp"
#include "pipeline/instrument.hpp"
#include "pipeline/paths/path_reader.hpp"
#include "pipeline/survey/survey_plan.hpp"

namespace centerburst {
namespace {

bool is_set(const Config& config, std::string_view stage, std::string_view option) {
  const Index found = find_stage(config.stages, stage);
  return found >= 0 && config.stages[found].options.get<bool>(option);
}

/// Each sweep goes all the way alone, so that the standard error is that of the final values.
StageOrder stages_for_noise(const Config& config) {
  StageOrder order = stages_before(std::ssize(config.stages));
  const Index mean = find_stage(config.stages, "average_sweeps");
  const Index replace = find_stage(config.stages, "replace_flagged");
  std::rotate(order.begin() + mean, order.begin() + mean + 1,
              replace >= 0 ? order.begin() + replace : order.end());
  return order;
}

StageOrder stages_for_phase(const Config& config) {
  StageOrder order = stages_before(find_stage(config.stages, "fft") + 1);
  for (Index stage = std::ssize(order); stage < std::ssize(config.stages); ++stage) {
    if (config.stages[stage].type->name == "crop") order.push_back(stage);
  }
  return order;
}

Chain build_phase(SharedBinding& shared) {
  const Config& config = shared.config;
  const Options& stage = config.stages[find_stage(config.stages, "phase_correction")].options;
  ChainInput input;
  if (const Options* reference = stage.find_source("reference"))
    input = {shared.open_repeated(*reference, shared.set.geometry.pixel_shape),
             shared.array_of(*reference)};
  Chain phase = build_chain(shared, Product::phase, "the phase", input, stages_for_phase(config));
  const Chain& spectra = shared.set.results.front();
  if (phase.output.pixels != spectra.own_zpds(Box::whole(spectra.output.pixels)).extent)
    stage.reject("write_phase",
                 "cannot give a stored phase for each sweep with input.sweep_directions. Run its "
                 "reference with mertz.");
  return phase;
}

}  // namespace

Index memory_allowance(const Config& config, const Geometry& geometry) {
  // Above the most that was measured, for any mix of stages and any length.
  constexpr Index bytes_per_sample = 200;
  constexpr Index bytes_per_point = 320;
  constexpr Index bytes_per_resampled_sample = 400;
  constexpr Index least_bytes = 64 * mebibyte;
  Index per_sample = bytes_per_sample;
  Index points = 0;
  for (const auto& [type, options] : config.stages) {
    if (type->name == "dc_removal")
      per_sample += 2 * options.find<Index>("order").value_or(0) * size_of<double>;
    if (type->name == "resample_opd") per_sample += bytes_per_resampled_sample;
    if (type->name == "matched_filter") points = 4 * geometry.samples;
    if (type->name == "fft")
      points = options.find<Index>("length").value_or(options.find<Index>("zero_fill").value_or(1) *
                                                      2 * geometry.samples);
  }
  return least_bytes + per_sample * geometry.samples + bytes_per_point * points;
}

ChainSet::ChainSet(const Config& config, const ArrayInfo& input, const SourceCatalog& sources,
                   std::shared_ptr<const Motion> measured_motion)
    : geometry(input, config.input, config.instrument) {
  // A mistake in the config is reported before any in the paths.
  read_opd_step(config);
  PathSet paths = read_paths(config, geometry, sources);
  reserved_bytes = paths.bytes;
  fits = std::move(paths.fits);
  SharedBinding shared{config,
                       input,
                       sources,
                       *this,
                       describe_samples(config, geometry, input, paths.of_input),
                       std::move(paths.of_sources),
                       std::move(measured_motion)};
  results.push_back(
      build_chain(shared, Product::spectra, "", {}, stages_before(std::ssize(config.stages))));
  if (is_set(config, "average_sweeps", "write_noise"))
    results.push_back(
        build_chain(shared, Product::noise, "the noise", {}, stages_for_noise(config)));
  if (is_set(config, "phase_correction", "write_phase")) results.push_back(build_phase(shared));
  if (is_set(config, "average_sweeps", "write_uncertainty"))
    results.push_back(
        build_chain(shared, Product::uncertainty, "the uncertainty", {}, stages_for_noise(config)));
  plan_surveys(shared);
}

}  // namespace centerburst
