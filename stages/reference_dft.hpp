#pragma once

#include <Eigen/Core>
#include <memory>

#include "core/index.hpp"

namespace centerburst {

/// The float64 transform of a sequence of any length. Keeps its tables between calls, and so
/// serves one thread.
class ReferenceDft {
 public:
  ReferenceDft();
  ~ReferenceDft();

  /// Bins 0 to M/2 of the sum of x[n] exp(-2 pi i k n / M), M being the size of x.
  Eigen::ArrayXcd operator()(const Eigen::ArrayXd& x);
  /// All M bins.
  Eigen::ArrayXcd of_complex(const Eigen::ArrayXcd& x);

  /// For real values: what a call takes at its peak, and the tables beside that, which stay.
  static Index call_bytes(Index length);
  static Index table_bytes(Index length);
  /// For complex values: both together.
  static Index complex_bytes(Index length);

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace centerburst
