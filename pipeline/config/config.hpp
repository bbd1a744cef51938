#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/config/stage_list.hpp"

namespace centerburst {

/// A config whose keys, values and order of stages have been checked.
struct Config {
  Options input;
  Options instrument;
  std::vector<StageConfig> stages;
  Options output;
  Options run;

  /// `stages` as it is written.
  struct ListedStages {
    ConfigNode list;
    std::vector<Override> overrides;
  };
  /// Set for `input.processing: recorded` until `adopt` is called. Until then, `stages` lacks the
  /// file's options.
  std::optional<ListedStages> awaiting_file = {};

  /// Reads the stages again, with those that the input's file records.
  void adopt(std::vector<ConfigNode> recorded);

  /// Every source that the config gives.
  [[nodiscard]] std::vector<Options*> sources();
  /// YAML with every default and implied stage filled in. It runs as it is, from anywhere.
  [[nodiscard]] std::string resolved() const;
  /// The same as release 0.1.0 would have written it, if the config needs nothing newer.
  [[nodiscard]] std::string resolved_without_new_defaults() const;
  /// With what that release did for each option that is not given and has another default today.
  /// Empty if there is no such option.
  [[nodiscard]] std::optional<Config> with_released_choices() const;
};

Config read_config(ConfigNode tree, const std::vector<Override>& overrides = {});

}  // namespace centerburst
