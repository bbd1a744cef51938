#pragma once

#include <string>

#include "core/index.hpp"

namespace centerburst {

/// The cores that this process may run on.
Index available_threads();
/// Names those cores, as a key that processes can compare.
std::string describe_cores();
/// From now on, counts only a share of them: so many processes run there.
void share_cores(Index processes);

}  // namespace centerburst
