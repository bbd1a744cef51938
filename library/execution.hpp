#pragma once

#include "centerburst/execution.hpp"
#include "core/index.hpp"

namespace centerburst {

/// The threads that work on the host. Refuses an execution that cannot run here.
Index checked_threads(const Execution& execution);

}  // namespace centerburst
