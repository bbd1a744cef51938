#pragma once

#include "kernels/cpu/complex_fft.hpp"

namespace centerburst::cpu {

/// The transform of a real row of any length. Immutable: the buffers are the caller's.
///
/// An even length with no prime factor above 7 runs as a complex transform of half the length, and
/// an odd one as one of its whole length. All others go through Bluestein's convolution, at about
/// six times the cost.
class RealFft {
 public:
  /// Sizes, known before anything is allocated.
  struct Layout {
    enum class Method { halves, whole, chirp };

    Layout(Index transform_length, const SimdKernels& kernels);

    [[nodiscard]] Index input_floats() const { return length + Index{2} * lanes; }
    [[nodiscard]] Index spectrum_floats() const {
      return ComplexFft::buffer_floats(vectors, lanes);
    }
    [[nodiscard]] Index staging_floats() const {
      return method == Method::halves ? 0 : spectrum_floats();
    }
    /// Room for all that `finish` writes.
    [[nodiscard]] Index bin_floats() const { return input_floats() + 2; }
    [[nodiscard]] Index table_bytes() const;

    Index length;
    int lanes;
    Method method = Method::chirp;
    int entry_radix;
    Index vectors = 0;
  };

  /// `short_reach` is the largest `reach` that transform_short will see.
  RealFft(const SimdKernels& kernels, Index length, Index short_reach);

  [[nodiscard]] const Layout& layout() const { return layout_; }

  void transform(const float* input, float* staging, float* spectrum, Lookahead& ahead) const;
  /// The same for an input that is 0 except from index -reach to reach, taken cyclically.
  void transform_short(const float* input, Index reach, float* staging, float* spectrum,
                       Lookahead& ahead) const;
  /// Writes bins 0 to length / 2, and nothing beyond them if the method is by halves.
  void finish(const BinRequest& request) const;

 private:
  void prepare_chirp();

  const SimdKernels& kernels_;
  Layout layout_;
  ComplexFft fft_;

  AlignedArray<float> untangling_twiddles_;
  Index roots_reach_ = -1;
  AlignedArray<float> roots_;

  AlignedArray<float> chirp_;
  AlignedArray<float> kernel_spectrum_;
  ChirpTables chirp_tables_{};
};

}  // namespace centerburst::cpu
