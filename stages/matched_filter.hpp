#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "kernels/ops/correlate.hpp"

namespace centerburst {

/// The correlation that a `matched_filter` with some options is, for the fast backends.
class MatchedFilterDesign {
 public:
  /// For signals of `samples`. `waveform` is complex if it has two `parts`; `name` says which array
  /// it is, for messages.
  MatchedFilterDesign(const Options& options, std::span<const double> waveform, Index parts,
                      Index samples, const std::string& name);

  /// It points into this.
  [[nodiscard]] op::Correlate lower() const { return {sizes_, weighted_, is_complex_}; }

 private:
  Correlation sizes_;
  std::vector<float> weighted_;
  bool is_complex_;
};

}  // namespace centerburst
