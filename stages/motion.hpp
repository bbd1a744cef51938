#pragma once

// What the stages that follow a moving scene share.

#include "stages/stage.hpp"

namespace centerburst {

/// The values of a table of offsets with one of these shapes, in which axes of length 1 do not
/// count.
std::vector<double> read_offsets(const Options& source, const std::vector<Shape>& shapes,
                                 std::string_view expected, StageContext& context);

/// The warning for bridged frames. `flagged` is what gets flag `gap`.
std::string describe_gaps(const Motion& motion, std::string_view flagged, std::string_view remedy);

/// The option `interpolation`, and what it says.
OptionSpec interpolation_option(TypedField field);
InterpolationKind read_interpolation(const Options& options);

}  // namespace centerburst
