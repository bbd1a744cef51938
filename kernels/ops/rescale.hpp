#pragma once

#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// x <- (x - offset) / (gain - gain_offset), without the terms that have no table.
struct Rescale {
  /// What one sample needs of the tables.
  struct Terms {
    Precise offset;
    Precise factor;

    [[nodiscard]] CENTERBURST_TEAM_CODE Precise applied_to(Precise x) const {
      return (x - offset) * factor;
    }
  };

  /// One pixel's row of a table.
  class Row {
   public:
    CENTERBURST_TEAM_CODE Row(const TableView& table, Index pixel)
        : values_(table.exists() ? table.row<double>(pixel) : nullptr),
          step_(table.width > 1 ? 1 : 0) {}

    [[nodiscard]] CENTERBURST_TEAM_CODE bool varies() const { return step_ != 0; }
    [[nodiscard]] CENTERBURST_TEAM_CODE Precise at_or(int i, float absent) const {
      return values_ != nullptr ? precise(read_only(values_ + Index{i} * step_)) : precise(absent);
    }

   private:
    const double* values_;
    int step_;
  };

  struct Rows {
    Row offset;
    Row gain;
    Row gain_offset;

    [[nodiscard]] CENTERBURST_TEAM_CODE Precise factor_at(int i) const {
      const Precise above = gain.at_or(i, 1);
      const Precise below = gain_offset.at_or(i, 0);
      // A pair of floats cannot calculate with infinity.
      const bool is_infinite = absolute(plain(above) - plain(below)) == INFINITY;
      return is_infinite ? Precise{} : precise(1.0F) / tidied(above - below);
    }
    CENTERBURST_TEAM_CODE Terms operator[](int i) const {
      return {offset.at_or(i, 0), factor_at(i)};
    }
  };

  TableView offset = {};
  TableView gain = {};
  TableView gain_offset = {};

  auto views() { return std::tie(offset, gain, gain_offset); }

  [[nodiscard]] CENTERBURST_TEAM_CODE Rows rows_of(Index pixel) const {
    return {{offset, pixel}, {gain, pixel}, {gain_offset, pixel}};
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(PixelSamples& pixel) const {
    const Rows rows = rows_of(pixel.number);
    const Terms first = rows[0];
    const bool factor_varies = rows.gain.varies() || rows.gain_offset.varies();
    pixel.replace<Team>([&](auto& x, const auto& burst) {
      if (rows.offset.varies()) {
        burst.each([&](int slot, int i) { x[slot] = x[slot] - rows.offset.at_or(i, 0); });
      } else {
        burst.each([&](int slot, int /*i*/) { x[slot] = x[slot] - first.offset; });
      }
      if (factor_varies) {
        burst.each([&](int slot, int i) { x[slot] = x[slot] * rows.factor_at(i); });
      } else {
        burst.each([&](int slot, int /*i*/) { x[slot] = x[slot] * first.factor; });
      }
    });
  }
};

}  // namespace centerburst::op
