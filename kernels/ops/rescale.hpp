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
        : values_(table.exists() ? table.row<double>(pixel) : nullptr), varies_(table.width > 1) {}

    [[nodiscard]] CENTERBURST_TEAM_CODE bool varies() const { return varies_; }
    /// Only if it varies.
    [[nodiscard]] CENTERBURST_TEAM_CODE Precise at(int i) const {
      return precise(read_only(values_ + i));
    }
    [[nodiscard]] CENTERBURST_TEAM_CODE Precise at_or(int i, float absent) const {
      return values_ != nullptr ? at(varies_ ? i : 0) : precise(absent);
    }

   private:
    const double* values_;
    bool varies_;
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
    pixel.replace<Team>(
        [&]<class Number, int Count>(Registers<Number, Count>& x, const auto& beside) {
          if (rows.offset.varies()) {
            const auto offsets = beside([&](int i) { return rows.offset.at(i); });
            unrolled<Count>([&](int n) { x[n] = x[n] - offsets[n]; });
          } else {
            unrolled<Count>([&](int n) { x[n] = x[n] - first.offset; });
          }
          if (factor_varies) {
            const auto factors = beside([&](int i) { return rows.factor_at(i); });
            unrolled<Count>([&](int n) { x[n] = x[n] * factors[n]; });
          } else {
            unrolled<Count>([&](int n) { x[n] = x[n] * first.factor; });
          }
        });
  }
};

}  // namespace centerburst::op
