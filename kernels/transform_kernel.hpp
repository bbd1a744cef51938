#pragma once

#include <optional>
#include <vector>

#include "kernels/op.hpp"

namespace centerburst {

/// Takes real samples to a spectrum in float32, with the pixel in a cache or in registers
/// throughout: a prologue, the usual ops (mean, ZPD, windows and ramp, transform, phase and crop),
/// and an epilogue.
struct TransformKernel {
  Index samples;
  /// How the samples are stored and flagged. Without a prologue, they are of a usual type.
  op::Load load = {};
  bool has_prologue = false;
  /// The corrections, which work on Precise samples. There may be none.
  std::vector<SampleOp> prologue = {};
  bool remove_mean = false;
  /// Otherwise the prologue or an earlier kernel has.
  bool finds_zpd = false;
  /// A pixel without usable samples gets the first index.
  op::FindZpd find_zpd = {};
  std::vector<op::Weigh> weights = {};
  /// Those that the weights follow. There is no phase segment then.
  SweepView slips = {};
  /// The largest |t| in any pixel's phase segment.
  Index phase_reach = 0;
  Index length = 0;
  double scale = 0;
  Index passes = 1;
  BinValue bin_value = BinValue::complex;
  /// As in op::MakeReal.
  Index phase_stride = 1;
  /// Among the bins from 0 to length / 2.
  op::SelectBins bins = {};
  /// Ops on the pixel's own spectrum.
  std::vector<RowOp> epilogue = {};

  /// The floats in a pixel's row before the epilogue, and after each of its ops.
  [[nodiscard]] std::vector<Index> widths() const {
    std::vector<Index> all{bins.count * (bin_value == BinValue::complex ? 2 : 1)};
    for (const RowOp& op : epilogue) all.push_back(output_width(op, all.back()));
    return all;
  }
};

}  // namespace centerburst
