#pragma once

#include <cstdint>

namespace centerburst {

/// A time between two samples: `fraction`, from 0 to 1, past the earlier one.
struct alignas(8) Instant {
  std::int32_t sample;
  float fraction;
};

}  // namespace centerburst
