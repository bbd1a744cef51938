#pragma once

#include <string_view>
#include <vector>

#include "core/options.hpp"

namespace centerburst {

/// A top-level map of the config.
struct Section {
  std::string_view name;
  std::string_view summary;
  std::vector<OptionSpec> options;
};

const Section& input_section();
const Section& instrument_section();
const Section& output_section();
const Section& run_section();

}  // namespace centerburst
