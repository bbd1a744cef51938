#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "core/ops.hpp"
#include "kernels/finish.hpp"
#include "kernels/weights.hpp"

namespace centerburst {

/// A program's ops as the fast backends run them.
///
/// The usual chain (mean, ZPD, windows and ramp, transform, phase, crop) is fused and runs in
/// float32. Whatever precedes it is the head, which runs one op at a time in float64, so that a
/// pedestal costs no digits. Without a transform, all is head.
struct Chain {
  using HeadOp = std::variant<op::SubtractFit, op::FindZpd, WeightStep>;

  explicit Chain(const Program& program);

  [[nodiscard]] bool has_transform() const { return transform.length > 0; }

  std::vector<HeadOp> head;
  /// The highest order of a fit in the head, or -1.
  int head_fit_order = -1;
  /// Where the ZPD can lie. A pixel without usable samples gets the first index.
  op::FindZpd zpd_range{};

  bool remove_mean = false;
  /// Empty if the head finds the ZPD.
  std::optional<op::FindZpd> find_zpd;
  std::vector<WeightStep> weights;
  /// The largest |t| in any pixel's phase segment.
  Index phase_reach = 0;
  op::Transform transform{};
  Finish finish = Finish::complex;
  op::SelectBins bins{};
};

}  // namespace centerburst
