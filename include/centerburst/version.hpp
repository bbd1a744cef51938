#pragma once

namespace centerburst {

inline constexpr const char* version = "0.2.0";

}  // namespace centerburst
