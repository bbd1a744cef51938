#pragma once

#include <complex>
#include <functional>
#include <vector>

#include "kernels/cpu/aligned_array.hpp"
#include "kernels/cpu/simd_kernels.hpp"

namespace centerburst::cpu {

/// exp(-2 pi i k / n)
std::complex<float> unit_root(Index k, Index n);

/// `count` complex vectors, whose lanes hold value(vector, lane).
AlignedArray<float> tabulate(Index count, int lanes,
                             const std::function<std::complex<float>(Index, int)>& value);

/// Builds and owns the tables of a complex transform of lanes x vectors points.
class ComplexFft {
 public:
  ComplexFft(Index vectors, int lanes) : ComplexFft(vectors, lanes, lanes) {}
  /// Of entry_radix x vectors points.
  ComplexFft(Index vectors, int lanes, int entry_radix);

  /// Whether `vectors` is a product of the radices that the kernels have.
  static bool supports(Index vectors);
  /// The fewest vectors that hold so many points and make a fast transform.
  static Index fast_vectors(Index points, int lanes);
  /// The size of a spectrum buffer, which also suits an input.
  static Index buffer_floats(Index vectors, int lanes) { return (vectors + lanes) * 2 * lanes; }
  static Index table_bytes(Index vectors, int lanes);

  [[nodiscard]] const FftTables& tables() const { return tables_; }

 private:
  AlignedArray<float> entry_twiddles_;
  std::vector<std::vector<std::complex<float>>> step_twiddles_;
  std::vector<RadixStep> steps_;
  std::vector<std::int32_t> order_;
  FftTables tables_{};
};

}  // namespace centerburst::cpu
