#include "pipeline/config/config.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/overloaded.hpp"
#include "pipeline/config/sections.hpp"

namespace centerburst {
namespace {

std::string format_options(const Options& options);

/// Empty for an option that is not set and has no automatic value.
std::string format_value(const Options::Entry& entry) {
  if (!entry.source.empty()) {
    std::vector<std::string> items(entry.source.size());
    std::ranges::transform(entry.source, items.begin(), format_options);
    return items.size() == 1 ? items.front() : fmt::format("[{}]", fmt::join(items, ", "));
  }
  const Overloaded format{
      [&](std::monostate) -> std::string {
        return entry.spec->fallback == OptionSpec::automatic &&
                       entry.spec->type != OptionType::choice
                   ? "auto"
                   : "";
      },
      [](bool value) { return fmt::to_string(value); },
      [](Index value) { return fmt::to_string(value); },
      // YAML 1.1 readers take 1e-05 for text unless it has a point.
      [](double value) { return fmt::format("{:#}", value); },
      [](IndexRange range) { return fmt::format("[{}, {}]", range.first, range.last); },
      [&](const std::string& text) {
        return entry.spec->type == OptionType::choice ? text : with_quotes(text);
      },
      [](const std::vector<double>& list) { return fmt::format("[{:#}]", fmt::join(list, ", ")); },
      [](const auto& list) { return fmt::format("[{}]", fmt::join(list, ", ")); }};
  return std::visit(format, entry.value);
}

std::string format_options(const Options& options) {
  std::vector<std::string> pairs;
  for (const Options::Entry& entry : options.entries()) {
    const std::string value = format_value(entry);
    if (!value.empty()) pairs.push_back(fmt::format("{}: {}", entry.spec->name, value));
  }
  return fmt::format("{{{}}}", fmt::join(pairs, ", "));
}

std::string format_line(const Options& options) {
  return fmt::format("{}: {}\n", options.name(), format_options(options));
}

Acquisition acquisition_of(const Options& input, const Options& instrument) {
  return {.has_sweeps = input.find<std::string>("sweeps") || input.find<Index>("sweep_axis"),
          .has_positions = instrument.find_source("opd_positions") != nullptr,
          .has_laser_signal = instrument.find_source("laser_signal") != nullptr,
          .has_scan = instrument.find_source("scan") != nullptr,
          .has_spectra = instrument.find_source("wavenumber") != nullptr};
}

}  // namespace

void Config::adopt(std::vector<ConfigNode> recorded) {
  stages = read_stages(awaiting_file->list, awaiting_file->overrides,
                       acquisition_of(input, instrument), std::move(recorded));
  awaiting_file.reset();
  input.set("processing", {});
}

std::vector<Options*> Config::sources() {
  std::vector<Options*> all = instrument.sources();
  // Backwards, so that a source comes before the copy that `zpd` may have of it.
  std::for_each(stages.rbegin(), stages.rend(), [&](StageConfig& stage) {
    std::ranges::copy(stage.options.sources(), std::back_inserter(all));
  });
  return all;
}

std::string Config::resolved() const {
  std::string text = format_line(input) + format_line(instrument) + "stages:\n";
  for (const StageConfig& stage : stages) text += "  - " + format_line(stage.options);
  return text + format_line(output) + format_line(run);
}

std::string Config::resolved_without_new_defaults() const {
  Config copy = *this;
  for (auto& [type, options] : copy.stages) {
    for (const Options::Entry& entry : options.entries()) {
      const OptionSpec& spec = *entry.spec;
      if (spec.is_new && format_value(entry) ==
                             (spec.released_choice.empty() ? spec.fallback : spec.released_choice))
        options.set(spec.name, {});
    }
    if (type->name != "replace_flagged" || instrument.find_source("bad_pixels") != nullptr)
      continue;
    auto flags = options.get<std::vector<std::string>>("flags");
    std::erase(flags, "masked");
    options.set("flags", flags);
  }
  return copy.resolved();
}

std::optional<Config> Config::with_released_choices() const {
  Config copy = *this;
  bool differs = false;
  for (auto& [type, options] : copy.stages) {
    for (const Options::Entry& entry : options.entries()) {
      if (entry.is_given || entry.spec->released_choice.empty()) continue;
      options.set(entry.spec->name, std::string(entry.spec->released_choice));
      differs = true;
    }
  }
  return differs ? std::optional(copy) : std::nullopt;
}

Config read_config(ConfigNode tree, const std::vector<Override>& overrides) {
  const std::vector<std::string_view> keys{"input", "instrument", "stages", "output", "run"};
  tree.expect_keys(keys, "the config");
  std::vector<Override> within_stages;
  for (const Override& change : overrides) {
    if (change.keys.size() > 1 && change.keys.front() == "stages") {
      within_stages.push_back(change);
    } else {
      change.apply(tree, 0);
    }
  }
  tree.expect_keys(keys, "the config");

  const auto read = [&](const Section& section) {
    return Options(section.name, section.options, tree.child(section.name));
  };
  Options input = read(input_section());
  if (input.find<std::string>("sweeps") && input.find<std::string>("frames"))
    input.reject("has both sweeps and frames. Keep one of them.");
  Options instrument = read(instrument_section());
  Acquisition acquisition = acquisition_of(input, instrument);
  Config::ListedStages listed{tree.child("stages"), std::move(within_stages)};
  const bool is_recorded = input.find<std::string>("processing").has_value();
  // The file may have sweeps, so --set may be meant for their mean.
  acquisition.has_sweeps |= is_recorded;
  std::vector<StageConfig> stages =
      read_stages(listed.list, listed.overrides, acquisition,
                  is_recorded ? std::optional(std::vector<ConfigNode>()) : std::nullopt);
  return {std::move(input),    std::move(instrument),
          std::move(stages),   read(output_section()),
          read(run_section()), is_recorded ? std::optional(std::move(listed)) : std::nullopt};
}

}  // namespace centerburst
