#pragma once

#include <functional>
#include <memory>

#include "kernels/backend.hpp"
#include "kernels/band_measure.hpp"
#include "pipeline/box_list.hpp"
#include "pipeline/chain.hpp"
#include "pipeline/monitor.hpp"

namespace centerburst {

/// The results of a box of pixels, in host memory.
struct ResultTile {
  Box box;
  const float* values;
  const std::uint32_t* flags;
  /// Null without ZPDs. `zpd_box` holds `box`, and any further sweeps.
  const std::int32_t* zpd;
  Box zpd_box;

  static ResultTile of(const Chain& chain, const Tile& tile);

  /// Of the first sweep, and -1 for an unusable pixel.
  [[nodiscard]] std::int32_t zpd_at(const Shape& position) const;
};

/// Gives any part of a cube of results: its spectra, its noise or its uncertainty.
class ResultTiles {
 public:
  /// Several threads call it at once.
  using Visitor = std::function<void(const ResultTile&)>;

  virtual ~ResultTiles() = default;

  /// The extent in which they are best asked for.
  [[nodiscard]] virtual Shape tile() const = 0;
  /// No box is larger than that. They are begun in their order.
  virtual void visit(const BoxList& boxes, const Monitor& monitor,
                     const Visitor& visitor) const = 0;

  /// The same pixels with one value each, if there is a faster way than to visit all values.
  /// Without a measure only the flags and the ZPDs matter.
  [[nodiscard]] virtual std::unique_ptr<const ResultTiles> shortcut(
      const std::optional<BandMeasure>& /*measure*/) const {
    return nullptr;
  }
};

}  // namespace centerburst
