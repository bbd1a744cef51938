#include "pipeline/config/stage_list.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/limits.hpp"
#include "core/names.hpp"
#include "pipeline/config/recorded_list.hpp"
#include "stages/registry.hpp"

namespace centerburst {
namespace {

using Kind = ConfigNode::Kind;

/// The stage's options, under its name as their key.
using StageNodes = std::vector<ConfigNode>;

const StageType& type_of(const std::string& name, const ConfigNode& mention) {
  if (const StageType* type = find_stage_type(name)) return *type;
  std::vector<std::string_view> names;
  for (const StageType& type : stage_types()) names.push_back(type.name);
  if (name.find(':') != std::string::npos)
    mention.reject(fmt::format("'{}' needs a space after the colon.", name));
  mention.reject(fmt::format("unknown stage '{}'. {}", name, suggest_name(name, names)));
}

ConfigNode read_item(const ConfigNode& item) {
  if (item.kind == Kind::scalar) return {.key = canonical_name(item.text), .origin = item.origin};
  if (item.kind == Kind::map && item.children.size() == 1) return item.children.front();
  if (item.kind == Kind::map && item.children.size() > 1) {
    item.children[1].reject(
        fmt::format("'{}' stands beside the stage '{}'. Indent it further if it "
                    "is an option, or start it with '- ' if it is a stage.",
                    item.children[1].key, item.children[0].key));
  }
  item.reject("a stage is a name, or a name with options, such as fft: {zero_fill: 2}.");
}

/// Weak sweeps have no ZPD of their own, so they are added before one is needed.
void put_co_add_before_windows(StageNodes& stages) {
  const auto co_add = std::ranges::find(stages, "co_add", &ConfigNode::key);
  const auto first_user = std::ranges::find_if(stages, [](const ConfigNode& stage) {
    return stage.key == "zpd" || type_of(stage.key, stage).needs_zpd;
  });
  const auto is_too_late = [](const ConfigNode& stage) {
    return stage.key == "phase_correction" || stage.key == "fft";
  };
  if (co_add != stages.end() && first_user < co_add &&
      std::none_of(first_user, co_add, is_too_late))
    std::rotate(first_user, co_add, co_add + 1);
}

void insert_implied(StageNodes& stages, const Acquisition& acquisition, const Origin& list) {
  const auto find = [&](std::string_view name) {
    return std::ranges::find(stages, name, &ConfigNode::key);
  };
  const auto imply = [&](const char* name, StageNodes::iterator place) {
    if (find(name) == stages.end())
      stages.insert(place, {.key = name, .origin = place != stages.end() ? place->origin : list});
  };
  if (acquisition.has_spectra) {
    if (acquisition.has_sweeps)
      imply("average_sweeps",
            find("calibration") != stages.end() ? find("calibration") + 1 : stages.begin());
    return;
  }
  if (acquisition.has_scan) {
    imply("assemble", std::ranges::find_if(stages, [](const ConfigNode& stage) {
            return !type_of(stage.key, stage).acts_on_readings;
          }));
  }
  const auto first_user = std::ranges::find_if(
      stages, [](const ConfigNode& stage) { return type_of(stage.key, stage).needs_zpd; });
  if (first_user != stages.end()) imply("zpd", first_user);
  if (acquisition.has_positions || acquisition.has_laser_signal) {
    auto place = std::min({find("co_add"), find("zpd"), find("matched_filter")});
    // These fit the samples that are kept, of which a laser signal leaves far fewer.
    while (acquisition.has_laser_signal && place != stages.begin() &&
           (place[-1].key == "dc_removal" || place[-1].key == "brightness_correction"))
      --place;
    imply("resample_opd", place);
  }
  const auto before_mean = find("calibration") != stages.end() ? find("calibration") : find("fft");
  if (acquisition.has_sweeps && before_mean != stages.end())
    imply("average_sweeps", before_mean + 1);
}

/// A stored phase holds about the reference's ZPD, and the views of a calibration need one ZPD.
void share_zpd(std::vector<StageConfig>& stages, bool follows_reference) {
  const Index zpd = find_stage(stages, "zpd");
  if (zpd < 0) return;
  Options& options = stages[zpd].options;
  if (options.find<Index>("index") || options.find_source("from") != nullptr) return;
  for (const auto& [type, other] : stages) {
    const Options* source = type->name == "calibration" ? &other.source("hot")
                            : type->name == "phase_correction" && follows_reference
                                ? other.find_source("reference")
                                : nullptr;
    if (source != nullptr) options.set_source("from", *source);
  }
}

void apply_override(const Override& change, StageNodes& stages) {
  const std::string& name = change.keys[1];
  type_of(name, change.value);
  const auto count = std::ranges::count(stages, name, &ConfigNode::key);
  if (count != 1) {
    change.value.reject(
        fmt::format("the config has {} '{}' stages, and --set changes a stage that "
                    "it has once. Edit the file, or set the list: stages=[...].",
                    count, name));
  }
  change.apply(*std::ranges::find(stages, name, &ConfigNode::key), 2);
}

void check_rivals(const StageNodes& stages) {
  for (const ConfigNode& stage : stages) {
    for (const std::string_view replaced : type_of(stage.key, stage).replaces) {
      if (const auto rival = std::ranges::find(stages, replaced, &ConfigNode::key);
          rival != stages.end())
        stage.reject(fmt::format("{0} takes the place of {1}. Remove {1} ({2}), or {0}.", stage.key,
                                 replaced, rival->origin.place));
    }
  }
}

void require_stages_on_spectra(const StageNodes& stages) {
  for (const ConfigNode& stage : stages) {
    const StageType& type = type_of(stage.key, stage);
    if (type.name != "callback" && std::ranges::count(type.follows, "fft") == 0) {
      stage.reject(
          fmt::format("{} is for interferograms, and with instrument.wavenumber the input holds "
                      "spectra. Remove it.",
                      type.name));
    }
  }
}

void check_order(const StageNodes& stages, bool has_spectra) {
  for (auto stage = stages.begin(); stage != stages.end(); ++stage) {
    const StageType& type = type_of(stage->key, *stage);
    for (auto earlier = stages.begin(); earlier != stage; ++earlier) {
      if (type.at_most_once && earlier->key == type.name) {
        stage->reject(fmt::format("a chain has at most one {}. Remove this one or that at {}.",
                                  type.name, earlier->origin.place));
      }
      if (!may_follow(type, type_of(earlier->key, *earlier))) {
        stage->reject(fmt::format("{0} must come before {1}. Move {0} above {1} ({2}).", type.name,
                                  earlier->key, earlier->origin.place));
      }
    }
    if (has_spectra) continue;
    for (const std::string_view needed : type.needs) {
      if (std::ranges::count(stages, needed, &ConfigNode::key) == 0) {
        const bool comes_first = std::ranges::count(type.precedes, needed) > 0;
        stage->reject(fmt::format(
            "{0} needs {1}. Add {1} {2}.", type.name, needed,
            comes_first       ? "after it"
            : needed == "fft" ? "before it, or instrument.wavenumber if the input holds spectra"
                              : "before fft"));
      }
    }
  }
}

}  // namespace

bool may_follow(const StageType& later, const StageType& earlier) {
  const auto has = [](const auto& names, std::string_view name) {
    return std::ranges::count(names, name) > 0;
  };
  return !earlier.ends_chain && !has(later.precedes, earlier.name) &&
         !has(earlier.follows, later.name) && (!later.follows_motion || earlier.acts_on_readings);
}

Index find_stage(const std::vector<StageConfig>& stages, std::string_view name) {
  const auto found =
      std::ranges::find(stages, name, [](const StageConfig& stage) { return stage.type->name; });
  return found != stages.end() ? found - stages.begin() : -1;
}

std::vector<StageConfig> read_stages(const ConfigNode& list, const std::vector<Override>& overrides,
                                     const Acquisition& acquisition,
                                     const std::optional<StageNodes>& recorded) {
  const bool is_missing =
      list.kind == Kind::empty || (list.kind == Kind::list && list.children.empty());
  if (is_missing ? !recorded : list.kind != Kind::list) {
    list.reject(
        "stages must be a list with '- ' before each stage, such as dc_removal, "
        "apodization, phase_correction and fft.");
  }
  if (std::ssize(list.children) > limits::stages) {
    list.reject(fmt::format("there are {} stages, and the limit is {}. Remove some.",
                            list.children.size(), limits::stages));
  }
  StageNodes nodes;
  for (const ConfigNode& item : list.children) {
    // A dash with nothing after it is what is left of a stage that was commented out.
    if (item.kind != Kind::empty) nodes.push_back(read_item(item));
  }
  for (const ConfigNode& node : nodes) type_of(node.key, node);
  const bool zpd_is_implied = std::ranges::count(nodes, "zpd", &ConfigNode::key) == 0;
  if (recorded) nodes = with_recorded_stages(std::move(nodes));
  put_co_add_before_windows(nodes);
  insert_implied(nodes, acquisition, list.origin);
  for (const Override& change : overrides) apply_override(change, nodes);
  if (recorded) add_recorded_options(*recorded, nodes);
  if (acquisition.has_spectra) require_stages_on_spectra(nodes);
  check_rivals(nodes);
  check_order(nodes, acquisition.has_spectra);

  std::vector<StageConfig> stages;
  for (const ConfigNode& node : nodes) {
    const StageType& type = type_of(node.key, node);
    stages.push_back({&type, Options(type.name, type.options, node)});
  }
  // A laser signal counts each record's samples from its own start, so an index cannot be shared.
  share_zpd(stages, zpd_is_implied && !acquisition.has_laser_signal);
  return stages;
}

}  // namespace centerburst
