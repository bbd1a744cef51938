#pragma once

// The list of ops: what stages ask of a fast backend. Backends know these and no stage.
//
// A SampleOp, a RowOp or a LoadOp carries its own arithmetic, which both backends compile. Its
// `views()` lists the members that point at memory, which a backend aims before it runs the op. It
// may also have `taps_per_value()`, a rough cost from which `auto` estimates the CPU's time.

#include <algorithm>
#include <span>
#include <variant>

#include "kernels/ops/angle.hpp"
#include "kernels/ops/assemble.hpp"
#include "kernels/ops/average.hpp"
#include "kernels/ops/bin_pixels.hpp"
#include "kernels/ops/blend.hpp"
#include "kernels/ops/calibrate.hpp"
#include "kernels/ops/call.hpp"
#include "kernels/ops/co_add.hpp"
#include "kernels/ops/correlate.hpp"
#include "kernels/ops/divide_by_trend.hpp"
#include "kernels/ops/find_zpd.hpp"
#include "kernels/ops/inherit_flags.hpp"
#include "kernels/ops/interpolate.hpp"
#include "kernels/ops/interpolate_phase.hpp"
#include "kernels/ops/invert_planck.hpp"
#include "kernels/ops/join_transforms.hpp"
#include "kernels/ops/load.hpp"
#include "kernels/ops/load_spectra.hpp"
#include "kernels/ops/map_by_path.hpp"
#include "kernels/ops/map_samples.hpp"
#include "kernels/ops/mirror.hpp"
#include "kernels/ops/polynomial.hpp"
#include "kernels/ops/project_on_table.hpp"
#include "kernels/ops/ratio.hpp"
#include "kernels/ops/read_at_instants.hpp"
#include "kernels/ops/reorder.hpp"
#include "kernels/ops/repair_spikes.hpp"
#include "kernels/ops/replace_flagged.hpp"
#include "kernels/ops/rescale.hpp"
#include "kernels/ops/select_bins.hpp"
#include "kernels/ops/standard_error.hpp"
#include "kernels/ops/steady.hpp"
#include "kernels/ops/store.hpp"
#include "kernels/ops/straighten_fringes.hpp"
#include "kernels/ops/subtract_fit.hpp"
#include "kernels/ops/transform.hpp"
#include "kernels/ops/unshear.hpp"
#include "kernels/ops/weigh.hpp"

namespace centerburst {

/// Each has `run<Team>(PixelSamples&)`, which changes one usable pixel's samples in place. One that
/// needs room beside them has `spare_bytes(samples)`.
using SampleOp = std::variant<op::Polynomial, op::Rescale, op::RepairSpikes, op::DivideByTrend,
                              op::Reorder, op::SubtractFit, op::FindZpd, op::Weigh>;

/// Those that can also correct the readings of frames one by one.
using ReadingOp = std::variant<op::Polynomial, op::Rescale>;

/// In one kernel. A GPU gets the ops as its arguments, which have a limit.
inline constexpr Index most_sample_ops = 8;
inline constexpr Index most_reading_ops = 4;

/// Each has `run<Team>(const RowBuffers&, Index pixel)`, which writes one pixel's row, and
/// `output_width(input_width)`, the numbers in that row. One that reads tables of spectra has
/// `for_each_spectrum(visit)`, by which a GPU asks for them early.
using RowOp =
    std::variant<op::SelectBins, op::Mirror, op::JoinTransforms, op::ProjectOnTable, op::Angle,
                 op::Ratio, op::Calibrate, op::InvertPlanck, op::Interpolate, op::InheritFlags,
                 op::Blend, op::Unshear, op::BinPixels, op::CoAdd, op::Average, op::StandardError,
                 op::ReplaceFlagged, op::ReadAtInstants, op::MapByPath, op::StraightenFringes,
                 op::InterpolatePhase, op::LoadSpectra>;

/// Each fills a PixelSamples from the input.
using LoadOp = std::variant<op::Load, op::Assemble, op::Steady>;

using Op = std::variant<SampleOp, RowOp, op::Assemble, op::Steady, op::MapSamples, op::Transform,
                        op::MakeReal, op::Correlate, op::Call>;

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

template <class T, class Visit>
void for_each_own_view(T& op, const Visit& visit) {
  std::apply([&](auto&... views) { (visit(views), ...); }, op.views());
}

/// Calls `visit` with each view of the op that a variant holds.
template <class... Ops, class Visit>
void for_each_view(std::variant<Ops...>& any_op, const Visit& visit) {
  std::visit([&](auto& op) { for_each_own_view(op, visit); }, any_op);
}

/// The room that a PixelSamples takes while these ops work on it.
inline Index pixel_bytes(std::span<const SampleOp> ops, Index numbers, Index samples) {
  Index spare = 0;
  for (const SampleOp& any_op : ops) {
    std::visit(
        [&](const auto& op) {
          if constexpr (requires { op.spare_bytes(samples); })
            spare = std::max(spare, op.spare_bytes(samples));
        },
        any_op);
  }
  return round_up(numbers * size_of<Precise> + spare, 16);
}

inline Index output_width(const RowOp& any_op, Index input_width) {
  return std::visit([&](const auto& op) { return op.output_width(input_width); }, any_op);
}

template <class View>
inline constexpr bool needs_other_rows =
    std::is_same_v<View, GatherView> || std::is_same_v<View, FrameView> ||
    std::is_same_v<View, EarlierRows> || std::is_same_v<View, StoredView>;
template <class... Views>
inline constexpr bool needs_other_rows<std::tuple<Views&...>> = (needs_other_rows<Views> || ...);

/// Whether a RowOp moves Precise samples onto even steps.
template <class T>
inline constexpr bool follows_path =
    std::is_same_v<T, op::ReadAtInstants> || std::is_same_v<T, op::MapByPath> ||
    std::is_same_v<T, op::StraightenFringes>;

/// Whether a RowOp makes a row of the pixel's own row alone, and so can end a TransformKernel.
/// op::Blend and op::InterpolatePhase could, but they are rare, and would add to every fused
/// kernel.
template <class T>
inline constexpr bool suits_epilogue =
    !needs_other_rows<decltype(std::declval<T&>().views())> &&
    !std::is_same_v<T, op::InheritFlags> && !std::is_same_v<T, op::Blend> &&
    !std::is_same_v<T, op::InterpolatePhase> && !follows_path<T>;

inline bool is_epilogue_op(const RowOp& any_op) {
  return std::visit([]<class T>(const T& /*op*/) { return suits_epilogue<T>; }, any_op);
}

}  // namespace centerburst
