#pragma once

#include <string>
#include <vector>

#include "pipeline/batch_buffer.hpp"
#include "pipeline/reference.hpp"

namespace centerburst {

struct ValidationTally {
  Index pixels = 0;
  Index noise_pixels = 0;
  /// Those checked in the making of tables, the noise and the phase.
  Index other_pixels = 0;
  Index undetermined_bins = 0;
  double largest_error = 0;
  /// The reference's time for `pixels`, on one thread.
  double reference_seconds = 0;

  ValidationTally& operator+=(const ValidationTally& other);
  /// Adds what was checked of something else than the spectra.
  void include(const ValidationTally& other);
};

/// Up to 256 pixel numbers, ascending: the first, the last, and one from each stretch between.
/// There are fewer, but at least four, if each stands for several interferograms.
std::vector<Index> sample_of_pixels(Index pixels, Index inputs_per_pixel = 1);

/// Holds results to the tolerance, and throws at the first that misses it. Serves one thread.
class Validator {
 public:
  Validator(const CubePlan& plan, double tolerance);

  /// `name` says which pixel of the cube this is.
  void check(const Batch& batch, Index pixel, const std::string& name);
  /// Sends seeded white noise through `runner`, because smooth data can hide a wrong window.
  /// `prepare` points the buffer at a tile no larger than `largest_tile`.
  void check_noise(TileRunner& runner, const BatchBuffer& buffer, const Shape& largest_tile,
                   const std::function<void(const Box&)>& prepare);

  [[nodiscard]] const ValidationTally& tally() const { return tally_; }

 private:
  Deviation require_close(const Batch& batch, Index pixel, const std::string& name);

  const Program& program_;
  double tolerance_;
  Judge judge_;
  ValidationTally tally_;
};

}  // namespace centerburst
