#pragma once

#include "core/function_ref.hpp"
#include "pipeline/cube_plan.hpp"

namespace centerburst {

/// The smallest extent of a tile at which its overlap with the next costs little: all ones unless
/// neighbours need some of the same pixels. It is halved until it `fits`.
Shape side_against_overlap(
    const CubePlan& plan, FunctionRef<bool(const Shape&)> fits = [](const Shape&) { return true; });

}  // namespace centerburst
