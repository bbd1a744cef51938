#pragma once

#include <memory>
#include <string_view>

#include "kernels/backend.hpp"
#include "kernels/program.hpp"

namespace centerburst::cpu {

/// `simd` names an instruction set, or is "auto".
std::unique_ptr<Backend> make_backend(const Program& program, std::string_view simd);

/// `program` must outlive the result.
Footprint footprint(const Program& program, std::string_view simd);

/// About how long one thread takes for a pixel of the input, from the sizes alone.
double estimate_pixel_seconds(const Program& program, std::string_view simd);

}  // namespace centerburst::cpu
