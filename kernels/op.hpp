#pragma once

// The list of ops: what stages ask of a fast backend. Backends know these and no stage.
//
// A SampleOp, a RowOp or a LoadOp carries its own arithmetic, which both backends compile. Its
// `views()` lists the members that point at memory, which a backend aims before it runs the op. It
// may also have `taps_per_value()`, a rough cost from which `auto` estimates the CPU's time.

#include <variant>

#include "kernels/ops/angle.hpp"
#include "kernels/ops/assemble.hpp"
#include "kernels/ops/average.hpp"
#include "kernels/ops/bin_pixels.hpp"
#include "kernels/ops/calibrate.hpp"
#include "kernels/ops/call.hpp"
#include "kernels/ops/correlate.hpp"
#include "kernels/ops/divide_by_trend.hpp"
#include "kernels/ops/find_zpd.hpp"
#include "kernels/ops/inherit_flags.hpp"
#include "kernels/ops/interpolate.hpp"
#include "kernels/ops/invert_planck.hpp"
#include "kernels/ops/join_transforms.hpp"
#include "kernels/ops/load.hpp"
#include "kernels/ops/map_samples.hpp"
#include "kernels/ops/mirror.hpp"
#include "kernels/ops/polynomial.hpp"
#include "kernels/ops/project_on_table.hpp"
#include "kernels/ops/ratio.hpp"
#include "kernels/ops/repair_spikes.hpp"
#include "kernels/ops/replace_flagged.hpp"
#include "kernels/ops/rescale.hpp"
#include "kernels/ops/select_bins.hpp"
#include "kernels/ops/steady.hpp"
#include "kernels/ops/store.hpp"
#include "kernels/ops/subtract_fit.hpp"
#include "kernels/ops/transform.hpp"
#include "kernels/ops/unshear.hpp"
#include "kernels/ops/weigh.hpp"

namespace centerburst {

/// Each has `run<Team>(const PixelSamples&)`, which changes one usable pixel's samples in place.
using SampleOp = std::variant<op::Polynomial, op::Rescale, op::RepairSpikes, op::DivideByTrend,
                              op::MapSamples, op::SubtractFit, op::FindZpd, op::Weigh>;

/// Each has `run<Team>(const RowBuffers&, Index pixel)`, which writes one pixel's row, and
/// `output_width(input_width)`, the numbers in that row.
using RowOp =
    std::variant<op::SelectBins, op::Mirror, op::JoinTransforms, op::ProjectOnTable, op::Angle,
                 op::Ratio, op::Calibrate, op::InvertPlanck, op::Interpolate, op::InheritFlags,
                 op::Unshear, op::BinPixels, op::Average, op::ReplaceFlagged>;

/// Each fills a PixelSamples from the input.
using LoadOp = std::variant<op::Load, op::Assemble, op::Steady>;

using Op = std::variant<SampleOp, RowOp, op::Assemble, op::Steady, op::Transform, op::MakeReal,
                        op::Correlate, op::Call>;

/// The op if it is a T, and else null.
template <class T, class AnyOp>
auto* get_op(AnyOp& op) {
  if constexpr (std::is_constructible_v<SampleOp, T>) {
    return std::get_if<T>(std::get_if<SampleOp>(&op));
  } else if constexpr (std::is_constructible_v<RowOp, T>) {
    return std::get_if<T>(std::get_if<RowOp>(&op));
  } else {
    return std::get_if<T>(&op);
  }
}

/// Calls `visit` with each view of a SampleOp, a RowOp or a LoadOp.
template <class... Ops, class Visit>
void for_each_view(std::variant<Ops...>& any_op, const Visit& visit) {
  std::visit(
      [&](auto& op) { std::apply([&](auto&... views) { (visit(views), ...); }, op.views()); },
      any_op);
}

}  // namespace centerburst
