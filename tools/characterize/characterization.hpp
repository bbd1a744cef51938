#pragma once

#include "core/json.hpp"
#include "tools/characterize/nonlinearity.hpp"
#include "tools/characterize/opd_map.hpp"
#include "tools/characterize/wavenumber_scale.hpp"

namespace centerburst::characterize {

/// What an instrument's own data tell about it.
struct Characterization {
  /// The file of the maps, as an absolute path.
  std::filesystem::path maps;
  Result<BadPixels> bad_pixels;
  Result<Estimate> nonlinearity;
  WavenumberScale scale;
  /// Only for a scan with a line.
  std::optional<Result<OpdMap>> opd = {};
  /// The last of the config's stages that must stay before `nonlinearity`, if it has any.
  std::optional<std::string> stage_before_nonlinearity = {};
  /// Those that belong to no one finding.
  std::vector<std::string> general_warnings = {};

  [[nodiscard]] std::vector<std::string> warnings() const;
  /// The keys to add to the config, with the findings as comments.
  [[nodiscard]] std::string to_yaml() const;
  [[nodiscard]] Json to_json() const;
};

}  // namespace centerburst::characterize
