#pragma once

#include <span>
#include <vector>

#include "tools/simulate/scene.hpp"

namespace centerburst {

/// Turns light into fringes, for one direction of the mirror and one part of a complex sample.
class Interferometer {
 public:
  /// Both references must outlive this.
  Interferometer(const Simulation& simulation, const Scene& scene, bool is_backward,
                 bool is_imaginary);

  /// Adds to the samples from `first` on. The burst comes `slip` samples late.
  void add_fringes(const Place& place, const Light& light, double slip, Index first,
                   std::span<float> samples) const;

 private:
  /// The samples outside which a component's fringes have died out.
  struct Burst {
    Index first;
    Index end;
    /// [shift][sample - first]. Empty if each pixel has its own angle.
    std::vector<float> table;
  };

  [[nodiscard]] Burst burst_of(const Component& component) const;
  [[nodiscard]] float fringe(const Component& component, Index shift, double cosine, double slip,
                             Index sample) const;

  const Simulation& simulation_;
  const Scene& scene_;
  bool is_backward_;
  bool is_imaginary_;
  std::vector<Burst> bursts_;
};

}  // namespace centerburst
