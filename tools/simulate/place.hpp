#pragma once

#include "core/box.hpp"

namespace centerburst {

/// Where a pixel lies in an array, all of whose axes but the last count as rows.
struct Place {
  Index number;
  Index column;
  /// Of the pixel's centre, from 0 to 1 across the array.
  float x;
  float y;

  Place(const Shape& pixels, Index pixel) : number(pixel), column(pixel % pixels.back()) {
    const auto across = [](Index coordinate, Index length) {
      return (static_cast<float>(coordinate) + 0.5F) / static_cast<float>(length);
    };
    x = across(column, pixels.back());
    y = across(pixel / pixels.back(), volume(pixels) / pixels.back());
  }

  [[nodiscard]] float radius_squared() const {
    return (x - 0.5F) * (x - 0.5F) + (y - 0.5F) * (y - 0.5F);
  }
  [[nodiscard]] float vignetting() const { return 1 - 0.6F * radius_squared(); }
};

}  // namespace centerburst
