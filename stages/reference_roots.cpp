#include "stages/reference_roots.hpp"

#include <bit>
#include <cstdint>
#include <numbers>

namespace centerburst {

RootsOfUnity::RootsOfUnity(double period, Index last)
    : fine_bits_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(last)) / 2)) {
  const auto root = [&](Index n) {
    return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(n) / period);
  };
  const Index coarse_step = Index{1} << fine_bits_;
  for (Index n = 0; n < coarse_step; ++n) fine_.push_back(root(n));
  for (Index n = 0; n <= last; n += coarse_step) coarse_.push_back(root(n));
}

}  // namespace centerburst
