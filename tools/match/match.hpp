#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "centerburst/execution.hpp"
#include "core/json.hpp"
#include "kernels/fourier.hpp"

namespace centerburst {

/// An image, or a cube whose last axis has the bands.
struct ImageSource {
  std::filesystem::path path;
  std::optional<std::string> dataset;
};

struct MatchRequest {
  ImageSource scene;
  /// The template is this, or else a `cut` of the scene: top, left, rows and columns.
  ImageSource pattern;
  std::vector<Index> cut;
  /// One coordinate, for the nearest band, or the two ends of a range. Empty for all bands.
  std::vector<double> band;
  std::optional<double> threshold;
  BackendKind backend = BackendKind::cpu;
};

struct MatchResult {
  struct Entry {
    Plane corner;
    /// Of the template's middle.
    double row;
    double column;
    double score;
  };

  Plane image;
  Plane pattern;
  /// The coordinates of the first and last band that were averaged. Empty for an image.
  std::vector<double> band;
  double threshold;
  /// The best first.
  std::vector<Entry> occurrences;

  [[nodiscard]] Json to_json() const;
  [[nodiscard]] std::string to_table() const;
};

MatchResult run_match(const MatchRequest& request);

}  // namespace centerburst
