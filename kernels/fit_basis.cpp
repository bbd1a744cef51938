#include "kernels/fit_basis.hpp"

#include <cmath>

namespace centerburst {

std::vector<double> fit_basis(Index samples, int order) {
  const auto n = static_cast<double>(samples);
  // The recurrence is b(k + 1) q[k + 1] = s q[k] - b(k) q[k - 1], s counting from the middle.
  const auto b = [n](double k) {
    return k / 2 * std::sqrt((n * n - k * k) / std::abs(4 * k * k - 1));
  };

  std::vector<double> basis((order + 1) * samples, 1 / std::sqrt(n));
  for (int k = 0; k < order; ++k) {
    const double down = b(k);
    const double up = b(k + 1);
    double* current = &basis[k * samples];
    for (Index i = 0; i < samples; ++i) {
      const double s = static_cast<double>(i) - (n - 1) / 2;
      const double previous = k > 0 ? current[i - samples] : 0;
      current[i + samples] = (s * current[i] - down * previous) / up;
    }
  }
  return basis;
}

}  // namespace centerburst
