#pragma once

// With U the spectrum of the fringes and Q that of their square, a detector's curvature b makes
// U + b Q = 0 wherever there is no light. So -U / Q is real and level in an empty stretch of the
// spectrum, and nowhere else.

#include <Eigen/Core>
#include <optional>

#include "core/index.hpp"
#include "tools/characterize/finding.hpp"

namespace centerburst::characterize {

/// Sums over interferograms, for each bin from 0 to half a cycle a sample. A shift of an
/// interferogram changes none of them.
struct HarmonicSums {
  explicit HarmonicSums(Index bins);
  HarmonicSums& operator+=(const HarmonicSums& other);

  /// Of conj(Q) U, and the variance that noise gives its real part.
  Eigen::ArrayXcd cross;
  Eigen::ArrayXd cross_variance;
  /// Of the real part of conj(Q) U, times twice the pedestal.
  Eigen::ArrayXd pedestal_cross;
  /// Of |Q|^2 without the share of noise, and that share.
  Eigen::ArrayXd square_power;
  double square_noise = 0;
  /// Of |U|^2.
  Eigen::ArrayXd fringe_power;
};

struct EmptyStretch {
  Index first;
  Index bins;
  Estimate curvature;
};

enum class Side { below_band, above_band };

/// The stretch on that side that tells the curvature best, if there is any that gives one under
/// `largest_curvature`. The uncertainty counts noise, unevenness and the tail of the band.
std::optional<EmptyStretch> find_empty_stretch(const HarmonicSums& sums, Side side,
                                               double largest_curvature);

}  // namespace centerburst::characterize
