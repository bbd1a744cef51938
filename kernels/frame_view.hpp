#pragma once

#include "core/backend.hpp"
#include "core/program.hpp"
#include "kernels/steps/motion.hpp"

namespace centerburst {

/// For a program with motion. The batch has the samples of `inputs`, from which `outputs` are made.
/// `corrected` is null, or has the same samples as rows of float64.
step::FrameView view_frames(const Program& program, const Batch& batch, const Box& inputs,
                            const Box& outputs, const void* corrected);

}  // namespace centerburst
