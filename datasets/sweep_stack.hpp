#pragma once

// Files of any format as one cube, in which they follow each other along the sweeps' axis.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "datasets/cube.hpp"

namespace centerburst {

/// One dataset in each of several files, of which the first is open.
struct SweepFiles {
  SweepFiles(std::vector<std::string> files, std::optional<std::string> wanted, CubeKeys named_by);

  [[nodiscard]] std::shared_ptr<const CubeReader> open(const std::string& name) const {
    return open_cube(name, dataset, keys);
  }

  /// For messages and coordinates: without the folders that all have in common.
  [[nodiscard]] std::string label(const std::string& name) const;

  std::vector<std::string> names;
  std::optional<std::string> dataset;
  CubeKeys keys;
  std::shared_ptr<const CubeReader> first;
  /// The attribute that gives a blackbody's temperature, if one does.
  std::string temperature_attribute = {};
  /// Whether the config gives one ZPD for all.
  bool shares_zpd = false;
  /// The length of the folders that all names start with.
  std::size_t common_length;
};

/// How each file lies in the cube.
struct SweepLayout {
  /// The file's shape, with the length 1 along each axis of the cube that it lacks.
  Shape stored;
  Index opd_axis;
  Index sweep_axis;
  /// Of the cube, for each file. The file's own are repeated to make up that many.
  Index sweeps;
};

/// Checks every file. `doubts` are the caller's, and join those of the files.
std::shared_ptr<const CubeReader> stack_sweeps(SweepFiles files, const SweepLayout& layout,
                                               std::vector<std::string> doubts = {});

}  // namespace centerburst
