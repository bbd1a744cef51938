#pragma once

// What the stages that join sweeps share.

#include "stages/reference_pixel.hpp"

namespace centerburst {

OptionSpec reject_outliers_option(TypedField field);

/// Whether `co_add` or `average_sweeps` has that option. Either one speaks for both, and for the
/// sweeps of sources.
bool rejects_outliers(const StageContext& context);

/// The reference's op::SweepChoice. It evaluates the sweeps `start`, `start` + `step` and so on of
/// the pixel at `position`, and calls `take` with those that go into their mean. Returns the last
/// of them, at that position and with the flags of the mean.
ReferencePixel take_chosen_sweeps(const op::SweepChoice& choice, const Signal& input,
                                  const Shape& position, Index start, Index step,
                                  const Upstream& upstream,
                                  FunctionRef<void(Index sweep, ReferencePixel&)> take);

/// The stage `co_add`, which leaves so many `directions`. Without `aligns` it looks for no shifts,
/// but undoes any that the sweeps are given.
std::unique_ptr<Stage> make_co_add(Signal& signal, StageContext& context, Index directions,
                                   bool aligns);

}  // namespace centerburst
