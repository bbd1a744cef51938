#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <optional>

#include "core/index.hpp"
#include "stages/reference_dft.hpp"

namespace centerburst {

/// One pixel on its way through the float64 reference.
struct ReferencePixel {
  /// The interferogram; after `fft`, the spectrum or its real part.
  Eigen::ArrayXd x;
  /// Empty unless the spectrum is complex.
  Eigen::ArrayXd imaginary = {};
  Eigen::ArrayXd phase_segment = {};
  Index zpd = 0;
  std::uint32_t flags = 0;
  Index passes = 1;
  /// The calling thread's own.
  ReferenceDft& dft;

  // What validation needs beside the values.

  /// The ZPD that a fast backend chose, which is taken if it ties with the reference's.
  std::optional<Index> proposed_zpd = {};
  /// The bins whose phase is too weak to be determined. Empty without a phase segment.
  Eigen::Array<bool, Eigen::Dynamic, 1> undetermined = {};
  /// The norm of the whole transform, against which errors are measured.
  std::optional<double> transform_norm = {};
  /// How far float64 rounding of a subtracted pedestal may have moved each value.
  double rounding = 0;

  /// t = i - z for every sample.
  [[nodiscard]] Eigen::ArrayXd offsets() const {
    return Eigen::ArrayXd::NullaryExpr(
        x.size(), [z = zpd](Eigen::Index i) { return static_cast<double>(i - z); });
  }
};

}  // namespace centerburst
