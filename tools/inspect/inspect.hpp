#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/json.hpp"

namespace centerburst {

struct InspectionRequest {
  std::filesystem::path path;
  std::optional<std::string> dataset;
};

struct Inspection {
  std::string text;
  Json json;
};

Inspection inspect_file(const InspectionRequest& request);

/// A commented config.
std::string initial_config(const InspectionRequest& request);

}  // namespace centerburst
