#pragma once

#include <functional>

#include "core/index.hpp"

namespace centerburst::test {

/// How often any thread calls operator new during the action.
Index count_allocations(const std::function<void()>& action);

}  // namespace centerburst::test
