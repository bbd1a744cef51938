#pragma once

#include "core/json.hpp"

namespace centerburst {

/// A JSON Schema of configs, in the spelling that the manual uses.
Json config_schema();

}  // namespace centerburst
