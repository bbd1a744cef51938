#pragma once

#include <optional>
#include <span>

#include "tools/simulate/simulation.hpp"

namespace centerburst {

/// The values of /truth/bad_pixels.
enum class PixelFault { none, dead, unresponsive, blinking, noisy };

/// Puts the fringes on a pedestal and adds the defects, in the order of DetectorDefects.
class Detector {
 public:
  static constexpr double pedestal_counts = 20000;

  /// The reference must outlive this.
  explicit Detector(const Simulation& simulation) : simulation_(simulation) {}

  [[nodiscard]] float gain(Index pixel) const;
  [[nodiscard]] float dark(Index pixel) const;
  [[nodiscard]] PixelFault fault(Index pixel) const;
  [[nodiscard]] bool is_dead(Index pixel) const { return fault(pixel) == PixelFault::dead; }
  /// The factors of a pixel's fringes and of its noise, which are 1 unless it is faulty.
  [[nodiscard]] float response(Index pixel) const;
  [[nodiscard]] float noise_factor(Index pixel) const;
  /// The sample that a spike hits. Interferograms count through the pixels of each sweep in turn.
  [[nodiscard]] std::optional<Index> spike(Index interferogram) const;
  /// x + a x^2, with this a, undoes the nonlinearity.
  [[nodiscard]] double quadratic_coefficient() const;

  /// The readings from sample `first` on. Drift and spikes befall only the scene.
  void read(Index pixel, Index sweep, View view, Index first, std::span<const float> fringes,
            std::span<double> counts) const;
  /// The same along a row of a push-broom frame, where each sample has a pixel of its own.
  void read_row(Index row, Index first, std::span<const float> fringes,
                std::span<double> counts) const;

 private:
  void add_pedestal(std::span<const float> fringes, std::span<double> counts) const;
  /// Applies gain, nonlinearity and offset. Both functions take a position in `counts`.
  template <class Gain, class Dark>
  void respond(const Gain& gain_at, const Dark& dark_at, std::span<double> counts) const;
  void add_drift(Index first, std::span<double> counts) const;
  void add_blinking(std::uint64_t seed, Index first, std::span<double> counts) const;
  void add_spike(Index interferogram, Index first, std::span<double> counts) const;

  const Simulation& simulation_;
};

}  // namespace centerburst
