#pragma once

#include <filesystem>
#include <memory>

#include "tools/view/shown_cube.hpp"

namespace centerburst::view {

/// What the viewer was started on.
class Subject {
 public:
  virtual ~Subject() = default;

  /// What the page needs before it asks for any pixel.
  [[nodiscard]] virtual Json describe() const = 0;
  /// Up to two threads may hold a cube at once.
  [[nodiscard]] virtual std::shared_ptr<ShownCube> cube(const ConfigNode& recipe,
                                                        const Monitor& monitor) = 0;
  /// The config that gives that cube, which it holds meanwhile.
  [[nodiscard]] virtual std::string yaml(const ConfigNode& recipe, const Monitor& monitor) = 0;
};

/// A config whose recipe the page may change. It names one input.
std::unique_ptr<Subject> make_tuning(Config config, const Monitor& monitor);

/// An output, within the `run.memory_mb` of that section.
std::unique_ptr<Subject> open_output(const std::filesystem::path& path, const Options& run);

}  // namespace centerburst::view
