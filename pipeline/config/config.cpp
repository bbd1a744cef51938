#include "pipeline/config/config.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/json.hpp"
#include "pipeline/config/sections.hpp"

namespace centerburst {
namespace {

/// Empty for an option that is not set and has no automatic value.
std::string format_value(const Options::Entry& entry) {
  if (const auto* whole = std::get_if<Index>(&entry.value)) return fmt::to_string(*whole);
  if (const auto* real = std::get_if<double>(&entry.value)) {
    // YAML 1.1 readers take 1e-05 for text unless it has a point.
    return fmt::format("{:#}", *real);
  }
  if (const auto* range = std::get_if<IndexRange>(&entry.value)) {
    return fmt::format("[{}, {}]", range->first, range->last);
  }
  if (const auto* text = std::get_if<std::string>(&entry.value)) {
    return entry.spec->type == OptionType::choice ? *text : Json(*text).text();
  }
  return entry.spec->fallback == OptionSpec::automatic ? "auto" : "";
}

std::string format_options(const Options& options) {
  std::vector<std::string> pairs;
  for (const Options::Entry& entry : options.entries()) {
    const std::string value = format_value(entry);
    if (!value.empty()) pairs.push_back(fmt::format("{}: {}", entry.spec->name, value));
  }
  return fmt::format("{}: {{{}}}\n", options.name(), fmt::join(pairs, ", "));
}

}  // namespace

double Config::opd_step_cm() const {
  auto step = instrument.find<double>("opd_step_cm");
  if (!step && !instrument.find<double>("laser_wavenumber") &&
      !instrument.find<double>("sample_spacing")) {
    instrument.reject(
        "does not give the OPD between two samples, and a guess would give a wrong "
        "wavenumber axis. Add opd_step_cm, or laser_wavenumber and sample_spacing.");
  }
  if (!step)
    step =
        instrument.get<double>("sample_spacing") / (2 * instrument.get<double>("laser_wavenumber"));
  if (!(*step > 1e-20 && *step < 1e20)) {
    instrument.reject(
        fmt::format("gives an OPD step of {:g} cm, which float32 spectra cannot carry. "
                    "Check the units.",
                    *step));
  }
  return *step;
}

std::string Config::resolved() const {
  std::string text = format_options(input) + format_options(instrument) + "stages:\n";
  for (const StageConfig& stage : stages) text += "  - " + format_options(stage.options);
  return text + format_options(output) + format_options(run);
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
  return {read(input_section()), read(instrument_section()),
          read_stages(tree.child("stages"), within_stages), read(output_section()),
          read(run_section())};
}

}  // namespace centerburst
