#pragma once

// What stages ask of a fast backend, as plain data. Backends know these and no stage.

#include <variant>
#include <vector>

#include "core/index.hpp"
#include "core/sample_type.hpp"

namespace centerburst {

/// w(u) for u = |t| / half_width from 0 to 1, as a short series.
struct WindowShape {
  enum class Series {
    cosines,    ///< sum of terms[k] cos(pi k u)
    parabolas,  ///< sum of terms[k] (1 - u^2)^k
    triangle,   ///< 1 - u
  };
  static constexpr int max_terms = 5;

  Series series = Series::cosines;
  double terms[max_terms] = {};  // NOLINT(*-avoid-c-arrays): device code indexes it
};

struct Window {
  /// Stands for the pixel's own long wing.
  static constexpr Index long_wing = -1;

  WindowShape shape;
  Index half_width = long_wing;
  double edge_taper = 0;
};

namespace op {

/// Subtracts the least-squares polynomial; order 0 is the mean.
struct SubtractFit {
  int order;
};

/// The ZPD is the first index of the largest |x| from `first` to `last`.
struct FindZpd {
  Index first;
  Index last;
  bool flag_edges;
};

struct Weigh {
  Window window;
};

/// Sets the windowed centre of the interferogram aside. It never reaches past the short wing.
struct TakePhaseSegment {
  Window window;
};

/// Mertz's ramp.
struct Ramp {
  bool smooth;
};

/// Transforms the samples, and the phase segment if there is one, about the ZPD.
struct Transform {
  Index length;
  double scale;
};

struct ProjectOnPhase {};
struct Magnitude {};

struct SelectBins {
  Index first;
  Index count;
};

}  // namespace op

using Op = std::variant<op::SubtractFit, op::FindZpd, op::Weigh, op::TakePhaseSegment, op::Ramp,
                        op::Transform, op::ProjectOnPhase, op::Magnitude, op::SelectBins>;

/// All that a fast backend needs to know of a plan.
struct Program {
  SampleType sample_type = SampleType::float32;
  Index samples = 0;
  std::vector<Op> ops;
  /// Floats that come out for one pixel: two for each bin if they are complex.
  Index output_floats = 0;
  /// How often each transform is run.
  Index passes = 1;

  [[nodiscard]] Index input_bytes() const { return samples * bytes_of(sample_type); }
  [[nodiscard]] Index output_bytes() const { return output_floats * size_of<float>; }
};

}  // namespace centerburst
