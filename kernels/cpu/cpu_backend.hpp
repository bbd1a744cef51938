#pragma once

#include <memory>
#include <string_view>

#include "kernels/backend.hpp"
#include "kernels/kernel_list.hpp"

namespace centerburst::cpu {

/// The kernels that it makes of a program.
KernelList kernels_of(const Program& program);

/// `simd` names an instruction set, or is "auto".
std::unique_ptr<Backend> make_backend(const Program& program, std::string_view simd);

/// `program` must outlive the result.
Footprint footprint(const Program& program, std::string_view simd);

/// About how long one thread takes for a pixel of the input, from the sizes alone.
double estimate_pixel_seconds(const Program& program, std::string_view simd);

}  // namespace centerburst::cpu
