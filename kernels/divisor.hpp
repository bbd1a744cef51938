#pragma once

#include <bit>
#include <cstdint>

#include "core/index.hpp"
#include "kernels/portable.hpp"

namespace centerburst {

/// Divides numbers under 2^31 by a multiplication and a shift (Granlund and Montgomery, 1994).
/// Every thread of a GPU finds its pixel's place this way, at a tenth of a division's cost.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(Index value)
      : value_(static_cast<unsigned>(value)),
        shift_(31 + static_cast<unsigned>(std::bit_width(value_ - 1))),
        factor_(static_cast<unsigned>(((std::uint64_t{1} << shift_) + value_ - 1) / value_)) {}

  [[nodiscard]] CENTERBURST_INLINE unsigned value() const { return value_; }

  CENTERBURST_INLINE friend unsigned operator/(unsigned number, Divisor divisor) {
    return static_cast<unsigned>(std::uint64_t{number} * divisor.factor_ >> divisor.shift_);
  }
  CENTERBURST_INLINE friend unsigned operator%(unsigned number, Divisor divisor) {
    return number - number / divisor * divisor.value_;
  }

 private:
  unsigned value_ = 1;
  unsigned shift_ = 0;
  unsigned factor_ = 1;
};

}  // namespace centerburst
