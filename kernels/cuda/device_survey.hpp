#pragma once

#include "core/sample_type.hpp"
#include "kernels/cuda/device.hpp"
#include "kernels/survey/steps.hpp"

namespace centerburst::cuda {

/// So many jobs run at once, each with scratch memory of its own.
inline constexpr int most_survey_jobs = 64;

/// All addresses in `work` are the device's.
void enqueue_survey(const survey::Work& work, std::span<const survey::Jobs> steps,
                    std::byte* scratch, CudaStream stream);

/// Copies a box of under 2^31 numbers out of an array on the device, as a row for each pixel.
void enqueue_box_as_rows(const Box& array, const void* from, const Box& box, Index opd_axis,
                         SampleFormat format, void* rows, CudaStream stream);

}  // namespace centerburst::cuda
