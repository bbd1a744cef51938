#pragma once

#include "core/function_ref.hpp"

namespace centerburst {

/// Touching a mapped file that has shrunk or cannot be read raises SIGBUS. That ends `work` at once
/// and gives false, so `work` must hold nothing that has a destructor.
bool runs_without_bus_error(FunctionRef<void()> work);

}  // namespace centerburst
