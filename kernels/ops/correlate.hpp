#pragma once

#include <span>
#include <vector>

#include "kernels/fourier.hpp"
#include "kernels/ops/weigh.hpp"

namespace centerburst::op {

/// Ends a program, in place of a transform. The result is complex if either side is. A backend's
/// Correlator does it.
struct Correlate {
  /// w r / sum of w |r|^2, for a waveform r whose samples have so many `parts`. The window spans
  /// the pulse, and not the zeros that may lie around it.
  static std::vector<float> weigh_reference(std::span<const double> waveform, Index parts,
                                            const WindowShape& shape) {
    const Index numbers = std::ssize(waveform);
    Index first = 0;
    Index last = numbers - 1;
    while (first < last && waveform[first] == 0) ++first;
    while (first < last && waveform[last] == 0) --last;
    first /= parts;
    last /= parts;
    // Distances count half samples, since the middle may lie between two.
    const PlacedWindow<double> window(Weigh{Weigh::Kind::window, {shape, last - first}},
                                      static_cast<int>(numbers), 0);
    const auto term = [&](Index i) {
      return window(static_cast<int>(absolute(i / parts * 2 - first - last))) * waveform[i];
    };
    double energy = 0;
    for (Index i = 0; i < numbers; ++i) energy += term(i) * waveform[i];
    std::vector<float> weighted(numbers);
    for (Index i = 0; i < numbers; ++i) weighted[i] = static_cast<float>(term(i) / energy);
    return weighted;
  }

  Correlation sizes;
  /// Stays in host memory.
  ConstantView<float> reference;
  bool reference_is_complex;

  [[nodiscard]] Images<const float> reference_image() const {
    return {reference.data, reference_is_complex};
  }
};

}  // namespace centerburst::op
