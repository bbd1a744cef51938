#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tools/simulate/detector.hpp"
#include "tools/simulate/interferometer.hpp"
#include "tools/simulate/textured_scene.hpp"

namespace centerburst {

/// An imaging spectrometer: a scene, an interferometer, noise and a detector. No FFT is involved,
/// and values do not depend on how a cube is cut up.
class SimulatedInstrument {
 public:
  /// One interferogram, or one part of a complex one.
  struct Trace {
    View view;
    Index sweep;
    Index pixel;
    bool is_imaginary;
    /// What each sample sees of a textured scene.
    std::span<const GroundPoint> ground;
  };

  /// The reference must outlive this.
  explicit SimulatedInstrument(const Simulation& simulation);

  [[nodiscard]] const Scene& scene() const { return *scene_; }
  /// Null if the scene is of another kind.
  [[nodiscard]] const TexturedScene* textured_scene() const { return textured_scene_; }
  [[nodiscard]] const Detector& detector() const { return detector_; }
  [[nodiscard]] const Shape& pixels_of(View view) const;

  /// The counts from sample `first` on, before any rounding. `scratch` is as long as `counts`.
  void record(const Trace& trace, Index first, std::span<float> scratch,
              std::span<double> counts) const;

 private:
  void add_noise(const Trace& trace, Index first, std::span<float> samples) const;
  [[nodiscard]] const Interferometer& interferometer_of(const Trace& trace) const;
  void record_ground(const Trace& trace, Index first, std::span<float> scratch,
                     std::span<double> counts) const;

  const Simulation& simulation_;
  std::unique_ptr<Scene> scene_;
  const TexturedScene* textured_scene_;
  /// [part of a sample][direction]
  std::array<std::vector<Interferometer>, 2> interferometers_;
  Detector detector_;
};

}  // namespace centerburst
