#pragma once

#include <optional>
#include <vector>

#include "kernels/op.hpp"

namespace centerburst {

/// The usual ops (mean, ZPD, windows and ramp, transform, phase, crop and ratio), which each fast
/// backend runs fused, in float32, on real samples.
struct TransformKernel {
  SampleType sample_type;
  Index samples;
  /// A SampleKernel has already set the flags, removed the mean and found the ZPD.
  bool has_zpd_and_flags = false;
  Saturation saturation = {};
  bool remove_mean = false;
  /// A pixel without usable samples gets the first index.
  op::FindZpd find_zpd = {};
  std::vector<op::Weigh> weights = {};
  /// The largest |t| in any pixel's phase segment.
  Index phase_reach = 0;
  Index length = 0;
  double scale = 0;
  Index passes = 1;
  BinValue bin_value = BinValue::complex;
  /// Among the bins from 0 to length / 2.
  op::SelectBins bins = {};
  /// Taken while the spectrum is still in the cache.
  std::optional<op::Ratio> ratio = {};

  [[nodiscard]] Index output_floats() const {
    return bins.count * (bin_value == BinValue::complex ? 2 : 1);
  }
};

}  // namespace centerburst
