#pragma once

namespace centerburst {

inline constexpr const char* version = "0.1.0";

}  // namespace centerburst
