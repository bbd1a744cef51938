#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "datasets/sweep_stack.hpp"
#include "pipeline/config/config.hpp"
#include "pipeline/geometry.hpp"

namespace centerburst {

/// What `input.sweeps` means for a config's axes and its sources.
class SweepInput {
 public:
  /// The config's axes count those of one file. They are rewritten so that they count the cube's
  /// too. `config` must outlive this.
  explicit SweepInput(Config& config);

  [[nodiscard]] std::shared_ptr<const CubeReader> cube() const { return cube_; }

  /// `source` has its path by now. If that names several files which all hold the same map or list,
  /// it becomes the first of them.
  [[nodiscard]] std::shared_ptr<const CubeReader> open_source(Options& source) const;

 private:
  SweepInput(Config& config, SweepFiles files);

  [[nodiscard]] bool is_in_input_files(const Options& source) const;
  [[nodiscard]] bool names_sweeps(const Options& source) const;
  [[nodiscard]] SweepLayout layout_of(const Options& source, const SweepFiles& files) const;
  void refuse_view_among_sweeps(const Options& source, const SweepFiles& files) const;

  const Config& config_;
  /// Of one file.
  Shape file_shape_;
  std::vector<std::string> doubts_;
  SweepLayout layout_;
  /// Of one file's place in the cube.
  Geometry geometry_;
  std::set<std::filesystem::path> names_;
  std::shared_ptr<const CubeReader> cube_;
};

}  // namespace centerburst
