#pragma once

// The manual's formulas, written out once more with no FFT and no code of the product.

#include <complex>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/signals.hpp"

namespace centerburst::test {

const std::vector<std::string>& window_names();

/// `half_width` is 0 for the default.
struct WindowChoice {
  std::string name = "blackman_harris_3";
  Index half_width = 0;
  double edge_taper = 0;
};

double window_value(const WindowChoice& window, double u);

/// A chain of stages, as a config and as arithmetic.
struct Formula {
  /// The order of the fit; -1 leaves dc_removal out.
  int fit_order = 0;
  std::optional<std::pair<Index, Index>> search = {};
  std::optional<WindowChoice> apodization = WindowChoice{};
  bool apodize_after_phase = false;
  /// "mertz", "magnitude", or empty for a complex spectrum.
  std::string phase_method = "mertz";
  WindowChoice phase_window = {};
  std::string ramp = "smooth";
  /// These two are 0 where the option is left out.
  Index ramp_half_width = 0;
  Index phase_length = 0;
  Index length = 0;

  [[nodiscard]] std::string stages() const;
};

struct DirectSum {
  DirectSum(const Formula& formula, Row x, double step);

  /// The norm of the difference over that of the transform, without the bins of weak phase.
  [[nodiscard]] double error_of(const std::vector<std::complex<double>>& other) const;

  Index zpd = 0;
  std::vector<std::complex<double>> transform;
  std::vector<std::complex<double>> phase;
  std::vector<std::complex<double>> spectrum;
};

}  // namespace centerburst::test
