#pragma once

// What all estimates need to know of one interferogram: its centre burst and its noise.

#include <Eigen/Core>

#include <map>

#include "stages/reference_dft.hpp"

namespace centerburst::characterize {

/// Real samples have the imaginary part 0.
using Samples = Eigen::ArrayXcd;

/// Float64 transforms of any lengths, for one thread.
class Transforms {
 public:
  /// Of the values, padded with zeros to `length`.
  Eigen::ArrayXcd operator()(const Samples& values, Index length);

 private:
  std::map<Index, ReferenceDft> by_length_;
};

Index power_of_two_from(Index least);

/// The mean and the variance of each run of `width` samples, by its first sample.
struct RunningMoments {
  explicit RunningMoments(const Samples& samples);

  Index width;
  Eigen::ArrayXcd means;
  Eigen::ArrayXd variances;
};

/// The strongest fringes. A pedestal and its drift do not count.
struct Burst {
  Burst(const Samples& samples, const RunningMoments& moments);
  explicit Burst(const Samples& samples) : Burst(samples, RunningMoments(samples)) {}

  /// The sample with the largest excursion, and that excursion.
  Index centre;
  double height;
  /// Over the run of samples in which it is largest.
  double rms;
};

/// The samples less their weighted least-squares parabola, times the window.
Samples without_drift(const Samples& samples, const Eigen::ArrayXd& window);

/// The spectrum of the outer part of the long wing, which holds noise and narrow lines but no
/// continuum.
class WingNoise {
 public:
  /// From up to `length` samples, and with that many bins.
  WingNoise(const Samples& samples, const Burst& burst, Index length, Transforms& transforms);

  /// For each bin, the variance of white noise that would give its power.
  [[nodiscard]] const Eigen::ArrayXd& variances() const { return variances_; }
  /// Of a sample, by the median bin. Rounding sets a floor to it, so it is above 0.
  [[nodiscard]] double typical_variance() const { return typical_variance_; }
  /// The same by the bins around a frequency in cycles a sample, if that is more.
  [[nodiscard]] double variance_near(double frequency) const;
  /// The standard deviation of the logarithm of the typical variance's root.
  [[nodiscard]] double relative_error() const;

 private:
  Index samples_;
  Eigen::ArrayXd variances_;
  double typical_variance_;
};

}  // namespace centerburst::characterize
