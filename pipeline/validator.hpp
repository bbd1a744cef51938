#pragma once

#include <string>

#include <vector>

#include "pipeline/reference.hpp"
#include "pipeline/tally.hpp"

namespace centerburst {

/// Up to 256 pixel numbers, ascending: the first, the last, and one from each stretch between.
/// There are fewer, but at least four, if each stands for several interferograms.
std::vector<Index> sample_of_pixels(Index pixels, Index inputs_per_pixel = 1);

/// At most so many, from all over a sample.
std::vector<Index> thinned(const std::vector<Index>& sample, Index most);

/// The pixels of white noise come in so many jobs, which different threads may do.
Index noise_jobs(const Program& program);

/// Writes a tile's samples: seeded noise that differs from pixel to pixel, counting from that one.
void fill_with_noise(const Program& program, const Tile& tile, Index first_pixel,
                     std::byte* samples);

/// Holds results to the tolerance, and throws at the first that misses it. Serves one thread.
class Validator {
 public:
  Validator(const Chain& chain, double tolerance);

  /// `name` says which pixel of the cube this is.
  void check(const Tile& tile, Index pixel, const std::string& name, StageVisitor visit = {});
  /// Checks one job's pixels of white noise, because smooth data can hide a wrong window. `restore`
  /// is to fill a box of `pixels`, no larger than `largest`, by `fill_with_noise`, and to give its
  /// finished tile.
  void check_noise(Index job, const Shape& pixels, const Shape& largest,
                   FunctionRef<Tile(const Box&, Index first_pixel)> restore);

  [[nodiscard]] const ValidationTally& tally() const { return tally_; }
  void forget() { tally_ = {}; }

 private:
  Deviation require_close(const Tile& tile, Index pixel, const std::string& name,
                          StageVisitor visit = {});

  const Program& program_;
  double tolerance_;
  Comparison comparison_;
  ValidationTally tally_;
};

}  // namespace centerburst
