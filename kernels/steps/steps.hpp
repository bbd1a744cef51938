#pragma once

#include <span>
#include <variant>

#include "kernels/steps/gathers.hpp"
#include "kernels/steps/linear.hpp"
#include "kernels/steps/motion.hpp"
#include "kernels/steps/spikes.hpp"

namespace centerburst {

using HeadStart =
    std::variant<step::Load, step::Follow<step::ScanPath>, step::Follow<step::ShakePath>>;

using HeadStep =
    std::variant<step::Polynomial, step::Rescale, step::RepairSpikes, step::DivideByTrend,
                 step::MapSamples, step::SubtractFit, step::FindZpd, step::Weigh>;

using ValueStep = std::variant<step::SelectBins, step::Mirror, step::JoinTransforms,
                               step::ProjectOnTable, step::Angle, step::Ratio, step::Calibrate,
                               step::InvertPlanck, step::Interpolate, step::InheritFlags,
                               step::Unshear, step::BinPixels, step::Average, step::ReplaceFlagged>;

/// What is done to each pixel's interferogram in float64.
struct Head {
  const HeadStart& start;
  std::span<const HeadStep> steps;
  step::Store store;
};

}  // namespace centerburst
