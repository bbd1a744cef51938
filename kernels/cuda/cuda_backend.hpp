#pragma once

// The CUDA backend as the rest of the program sees it: without CUDA's headers.

#include <memory>
#include <optional>
#include <string>

#include "core/backend.hpp"
#include "core/ops.hpp"

namespace centerburst::cuda {

/// Why the backend cannot run here, or nothing if it can. Does not create a context.
std::optional<std::string> why_unavailable();

/// Uses the first visible GPU. The backend must be available.
std::unique_ptr<Backend> make_backend(const Program& program);

}  // namespace centerburst::cuda
