#pragma once

#include <vector>

#include "kernels/cpu/aligned_array.hpp"
#include "kernels/cpu/sample_row.hpp"

namespace centerburst::cpu {

/// The input of a transform of length M: the weighted sample at t = i - z adds to slot t mod M.
class RotatedRow {
 public:
  /// The samples from t = -before to t = after.
  struct Source {
    SampleRow row;
    Index zpd;
    Index before;
    Index after;
    double mean;
    double gain;
    /// At the ZPD.
    const float* weights;
  };

  /// `floats` is the size of the buffer, and `longest` the most samples that a source has.
  RotatedRow(Index length, Index floats, Index longest);

  static Index bytes(Index length, Index floats, Index longest);

  void assign(const Source& source);
  [[nodiscard]] const float* data() const { return values_.data(); }

 private:
  void fold(const Source& source);

  Index length_;
  AlignedArray<float> values_;
  /// The slots between these are 0, so that only what a moved ZPD uncovers has to be cleared.
  Index gap_begin_ = 0;
  Index gap_end_;
  std::vector<double> folded_;
};

}  // namespace centerburst::cpu
