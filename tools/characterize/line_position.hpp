#pragma once

// A symmetric line's fringes are a real envelope times one frequency. Under any real window, the
// magnitude of their transform is then symmetric about that frequency, whatever the phase, the ZPD
// or the line's shape. A window that is 0 at the centre burst leaves the continuum out.

#include <optional>

#include "tools/characterize/finding.hpp"
#include "tools/characterize/trace.hpp"

namespace centerburst::characterize {

/// Frequencies are in cycles a sample, and are not folded.
struct LineSearch {
  double nominal;
  double lowest;
  double highest;
};

struct LinePosition {
  Estimate frequency;
  /// How far it moves under another window, as a blend or a lopsided line does, and the noise of
  /// that.
  Estimate window_shift;
  /// What was added for the slope of the continuum under an absorption line.
  double slope_correction;
  /// Whether another line lies in the range.
  bool has_rival;
};

/// Finds a line in one interferogram.
class LineFinder {
 public:
  /// The references must outlive this.
  LineFinder(const Samples& samples, const LineSearch& search, Transforms& transforms);

  [[nodiscard]] Index long_wing() const { return long_wing_; }

  /// From the samples up to `reach` from the burst. Nothing if no line stands out there.
  [[nodiscard]] std::optional<LinePosition> find(Index reach) const;

 private:
  struct Wing;
  struct Peak;

  [[nodiscard]] std::vector<Wing> wings(Index reach) const;
  [[nodiscard]] std::vector<double> candidates(const std::vector<Wing>& wings) const;
  [[nodiscard]] std::optional<Peak> climb(const std::vector<Wing>& wings, double frequency) const;
  [[nodiscard]] double slope_correction(const std::vector<Wing>& wings, const Peak& peak) const;

  const Samples& samples_;
  const LineSearch& search_;
  Transforms& transforms_;
  Burst burst_;
  Index long_wing_;
  double noise_variance_;
};

}  // namespace centerburst::characterize
