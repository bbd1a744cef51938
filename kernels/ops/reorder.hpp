#pragma once

#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// x[i] <- x[order[i]], for as many samples as `order` has.
struct Reorder {
  ConstantView<std::int32_t> order;

  auto views() { return std::tie(order); }
  [[nodiscard]] Index spare_bytes(Index /*samples*/) const { return order.size * size_of<Precise>; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(PixelSamples& pixel) const {
    auto* sorted = pixel.spare<Precise>();
    for (int part = 0; part < pixel.parts; ++part) {
      Precise* x = pixel.part(part);
      Team::each(order.size, [&](int i) { sorted[i] = x[order[i]]; });
      Team::sync();
      Team::each(order.size, [&](int i) { x[i] = sorted[i]; });
    }
  }
};

}  // namespace centerburst::op
