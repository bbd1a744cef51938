#include "pipeline/config/recorded_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/names.hpp"
#include "stages/registry.hpp"

namespace centerburst {
namespace {

struct StageKey {
  std::string_view stage;
  std::string_view option;
};

/// A recorded option that suits only the vendor's own value of another.
struct Dependence {
  StageKey recorded;
  StageKey depends_on;
  /// If set, only this value of the other rules it out.
  std::string_view value = {};
};

constexpr std::array dependences{
    Dependence{{"zpd", "backward_offset"}, {"zpd", "index"}},
    Dependence{{"zpd", "backward_offset"}, {"phase_correction", "method"}, "mertz_signed"},
    Dependence{{"zpd", "index"}, {"zpd", "search"}},
    Dependence{{"zpd", "index"}, {"zpd", "from"}},
    Dependence{{"phase_correction", "length"}, {"phase_correction", "half_width"}},
    Dependence{{"phase_correction", "length"}, {"fft", "length"}},
    Dependence{{"phase_correction", "ramp_half_width"}, {"phase_correction", "ramp"}, "none"},
    Dependence{{"fft", "length"}, {"fft", "zero_fill"}}};

/// With that `value`, or else with any or none.
bool mentions(const std::vector<ConfigNode>& stages, const StageKey& key,
              std::string_view value = {}) {
  const auto stage = std::ranges::find(stages, key.stage, &ConfigNode::key);
  return stage != stages.end() &&
         std::ranges::any_of(stage->children, [&](const ConfigNode& option) {
           return option.key == key.option &&
                  (value.empty() || canonical_name(option.text) == value);
         });
}

bool is_overruled(const StageKey& key, const std::vector<ConfigNode>& given) {
  return mentions(given, key) || std::ranges::any_of(dependences, [&](const Dependence& rule) {
           return rule.recorded.stage == key.stage && rule.recorded.option == key.option &&
                  mentions(given, rule.depends_on, rule.value);
         });
}

bool works_on_samples(const ConfigNode& stage) {
  const StageType& type = *find_stage_type(stage.key);
  return type.follows_motion || std::ranges::count(type.precedes, "fft") > 0;
}

}  // namespace

std::vector<ConfigNode> with_recorded_stages(std::vector<ConfigNode> listed) {
  std::vector<ConfigNode> recorded;
  for (const char* name : {"dc_removal", "zpd", "phase_correction", "apodization", "fft"}) {
    const auto replaces_it = [&](const ConfigNode& other) {
      return std::ranges::count(find_stage_type(other.key)->replaces, name) > 0;
    };
    if (const auto own = std::ranges::find(listed, name, &ConfigNode::key); own != listed.end()) {
      recorded.push_back(std::move(*own));
      listed.erase(own);
    } else if (std::ranges::none_of(listed, replaces_it)) {
      recorded.push_back({.key = name, .origin = {"input.processing", {}}});
    }
  }
  const auto later = std::stable_partition(listed.begin(), listed.end(), works_on_samples);
  listed.insert(later, recorded.begin(), recorded.end());
  return listed;
}

void add_recorded_options(const std::vector<ConfigNode>& recorded,
                          std::vector<ConfigNode>& stages) {
  const std::vector<ConfigNode> given = stages;
  std::vector<std::string> open_keys;
  const ConfigNode* first_open = nullptr;
  for (const ConfigNode& from_file : recorded) {
    const auto stage = std::ranges::find(stages, from_file.key, &ConfigNode::key);
    if (stage == stages.end()) continue;
    if (stage->kind == ConfigNode::Kind::empty) stage->kind = ConfigNode::Kind::map;
    for (const ConfigNode& option : from_file.children) {
      if (is_overruled({from_file.key, option.key}, given)) continue;
      stage->children.push_back(option);
      if (option.text != to_fill_in) continue;
      open_keys.push_back(fmt::format("- {}: {{{}: ...}}", from_file.key, option.key));
      if (first_open == nullptr) first_open = &option;
    }
  }
  if (first_open != nullptr) {
    first_open->reject(fmt::format("the file leaves its processing open. Add to stages: {}",
                                   fmt::join(open_keys, " and ")));
  }
}

}  // namespace centerburst
