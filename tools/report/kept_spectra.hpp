#pragma once

#include <cstdint>
#include <vector>

#include "tools/report/page.hpp"
#include "tools/report/thinning.hpp"
#include "tools/results/envelope.hpp"
#include "tools/results/result_tiles.hpp"

namespace centerburst::report {

/// The spectra of as many pixels as the page has room for. Each value takes 16 bits, between the
/// extremes of its own short run, so that neither a hot pixel nor a wild bin coarsens the rest.
class KeptSpectra {
 public:
  /// `facts` must outlive this.
  explicit KeptSpectra(const ResultFacts& facts);

  /// Threads may give different pixels at once.
  void observe(const ResultTile& tile);
  [[nodiscard]] const Shape& step() const { return thinning_.step(); }
  [[nodiscard]] bool has_every_bin() const { return !envelope_.is_thinned(); }
  /// Of its room in the page.
  [[nodiscard]] Index unused_bytes() const;
  [[nodiscard]] Json add_to(Page& page) const;

 private:
  void pack(std::span<const float> values, Index run);

  const ResultFacts& facts_;
  Envelope envelope_;
  Index runs_per_pixel_;
  Thinning thinning_;
  std::vector<std::uint16_t> levels_;
  /// The lowest and the highest value of each run.
  std::vector<float> extremes_;
  std::vector<std::uint16_t> flags_;
};

}  // namespace centerburst::report
