#include "pipeline/config/recorded_list.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "stages/registry.hpp"

namespace centerburst {
namespace {

void add_recorded_options(const ConfigNode& recorded, ConfigNode& listed) {
  if (listed.kind == ConfigNode::Kind::empty) listed.kind = ConfigNode::Kind::map;
  if (listed.kind != ConfigNode::Kind::map) return;
  const ConfigNode given = listed;
  const auto is_given = [&](std::string_view key) {
    return given.child(key).kind != ConfigNode::Kind::empty;
  };
  for (const ConfigNode& option : recorded.children) {
    const auto says_the_same = [&](const OptionSpec& spec) {
      return (spec.name == option.key && is_given(spec.alternative)) ||
             (spec.alternative == option.key && is_given(spec.name));
    };
    if (is_given(option.key) ||
        std::ranges::any_of(find_stage_type(listed.key)->options, says_the_same))
      continue;
    std::erase_if(listed.children, [&](const ConfigNode& own) { return own.key == option.key; });
    listed.children.push_back(option);
  }
}

}  // namespace

std::vector<ConfigNode> usual_recorded_stages() {
  return {{.key = "dc_removal"},
          {.key = "zpd"},
          {.key = "phase_correction"},
          {.key = "apodization"},
          {.key = "fft"}};
}

std::vector<ConfigNode> join_with_recorded(std::vector<ConfigNode> listed,
                                           std::vector<ConfigNode> recorded) {
  for (ConfigNode& stage : recorded) {
    const auto change = std::ranges::find(listed, stage.key, &ConfigNode::key);
    if (change == listed.end()) continue;
    add_recorded_options(stage, *change);
    stage = std::move(*change);
    listed.erase(change);
  }
  const auto later =
      std::stable_partition(listed.begin(), listed.end(), [](const ConfigNode& stage) {
        const StageType& type = *find_stage_type(stage.key);
        return type.acts_on_readings || type.follows_motion ||
               std::ranges::count(type.precedes, "fft") > 0;
      });
  listed.insert(later, recorded.begin(), recorded.end());
  return listed;
}

void require_known_options(const std::vector<ConfigNode>& stages) {
  for (const ConfigNode& stage : stages) {
    for (const ConfigNode& option : stage.children) {
      if (option.text != to_fill_in) continue;
      option.reject(
          fmt::format("{0}.{1} is not known. Give it among the stages, as - {0}: {{{1}: ...}}",
                      stage.key, option.key));
    }
  }
}

}  // namespace centerburst
