#include "datasets/recorded_processing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "datasets/formats/text.hpp"
#include "datasets/opened_input.hpp"
#include "datasets/recorded_stages.hpp"
#include "datasets/sweep_files.hpp"

namespace centerburst {
namespace {

ConfigNode stage_node(const RecordedStage& stage, const std::string& file) {
  using enum ConfigNode::Kind;
  ConfigNode node{.kind = map, .key = stage.name, .origin = {"recorded in " + file, {}}};
  for (const auto& [key, value, remark] : stage.options) {
    const bool is_known = !value.empty();
    node.children.push_back(
        {.kind = scalar,
         .key = key,
         .text = is_known ? value : std::string(to_fill_in),
         .origin = is_known
                       ? node.origin
                       : Origin{fmt::format("{} ({})", file, formats::printable(remark)), {}}});
  }
  return node;
}

void set_unless_given(Options& options, std::string_view key, std::optional<Index> value) {
  const auto entry = std::ranges::find(options.entries(), key,
                                       [](const Options::Entry& own) { return own.spec->name; });
  if (value && !entry->is_given) options.set(key, *value);
}

}  // namespace

void adopt_recorded_processing(Config& config) {
  const CubeKeys keys = keys_of(config.input);
  const std::string named = location_of(config.input);
  const std::string file = location_key(config.input) == "sweeps"
                               ? list_sweep_files(named, keys.path, config).front()
                               : named;
  Measurement measurement =
      open_cube(file, config.input.find<std::string>("dataset"), keys)->measurement();
  if (!measurement.processing) {
    fail(ErrorKind::input,
         "{} records no processing, as Agilent, OPUS and OMNIC files do. Remove input.processing, "
         "and list the stages.",
         file);
  }
  set_unless_given(config.input, "opd_axis", measurement.opd_axis);
  set_unless_given(config.input, "sweep_axis", measurement.sweep_axis);
  if (measurement.sweeps_alternate && find_stage(config.stages, "co_add") >= 0)
    set_unless_given(config.input, "sweep_directions", 2);
  Options& instrument = config.instrument;
  set_unless_given(instrument, "folding_order", measurement.folding_order);
  if (measurement.opd_step_cm && !instrument.find<double>("opd_step_cm") &&
      !instrument.find<double>("laser_wavenumber") && !instrument.find<double>("sample_spacing"))
    instrument.set("opd_step_cm", *measurement.opd_step_cm);

  if (config.input.find<Index>("sweep_directions") == 1)
    measurement.processing->backward_offset = 0;
  std::vector<ConfigNode> stages;
  for (const RecordedStage& stage : recorded_stages(measurement))
    stages.push_back(stage_node(stage, file));
  config.adopt(std::move(stages));
}

}  // namespace centerburst
