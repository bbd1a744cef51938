#pragma once

#include "tools/results/result_facts.hpp"
#include "tools/results/result_tiles.hpp"
#include "tools/view/reply.hpp"

namespace centerburst::view {

/// Longer curves are thinned.
inline constexpr Index most_curve_values = Index{3} << 20;

/// A cube of results that the page shows: what a recipe gives, or what an output holds.
///
/// Two threads may use it at once. One asks for a few pixels, which never takes long; only the
/// other calls `all_tiles` and `check`.
class ShownCube {
 public:
  virtual ~ShownCube() = default;

  [[nodiscard]] virtual const ResultFacts& facts() const = 0;
  /// What else the page is to know of it.
  [[nodiscard]] virtual std::vector<Json::Member> particulars() const = 0;

  /// The spectra of a few pixels. The result holds no longer than this cube.
  [[nodiscard]] virtual std::unique_ptr<const ResultTiles> few_tiles() const = 0;
  /// How one pixel came about, in that sweep if they are averaged. Null if that is not known.
  [[nodiscard]] virtual Json trace(const Shape& position, Index sweep, Payload& payload) const = 0;

  /// One of the parts with a value for each bin, made ready for many pixels.
  [[nodiscard]] virtual std::unique_ptr<const ResultTiles> all_tiles(Part part,
                                                                     const Monitor& monitor) = 0;
  /// Whether those need no file.
  [[nodiscard]] virtual bool is_resident() const = 0;
  /// The validation, the checks and their warnings, each with its pixels.
  [[nodiscard]] virtual Json check(const Monitor& monitor) = 0;
};

}  // namespace centerburst::view
