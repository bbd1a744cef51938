#pragma once

// What stages ask of a fast backend, as plain data. Backends know these and no stage.

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "centerburst/callback.hpp"
#include "core/flight.hpp"
#include "core/fourier.hpp"
#include "core/linear_map.hpp"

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

/// A position in Program::tables.
using TableSlot = int;
inline constexpr TableSlot no_table = -1;

/// Numbers that are the same for every pixel.
template <class T>
using Constants = std::shared_ptr<const std::vector<T>>;

template <class T>
Constants<T> share(std::vector<T> values) {
  return std::make_shared<const std::vector<T>>(std::move(values));
}

namespace op {

// On interferograms.

/// x <- a1 x + a2 x^2 + ...
struct Polynomial {
  Constants<double> coefficients;
};

/// x <- (x - offset) / (gain - gain_offset), without the terms that have no table.
struct Rescale {
  TableSlot offset = no_table;
  TableSlot gain = no_table;
  TableSlot gain_offset = no_table;
};

/// Replaces samples that stand out from their neighbours, except near the centre burst.
struct RepairSpikes {
  /// The neighbours on each side.
  static constexpr int reach = 16;

  double threshold;
  Index guard;
  /// Where the config says that the ZPD lies; `last` is negative if it does not.
  Index first;
  Index last;
};

/// x <- x mean(x) / trend(x). A pixel whose trend falls below `least` of its mean is lost.
struct DivideByTrend {
  std::shared_ptr<const LinearMap> trend;
  double least;
};

struct MapSamples {
  std::shared_ptr<const LinearMap> map;
};

/// Subtracts the least-squares polynomial; order 0 is the mean.
struct SubtractFit {
  int order;
};

/// The ZPD is the first index of the largest |x| from `first` to `last`.
struct FindZpd {
  Index first;
  Index last;
  bool flag_edges;
  /// Holds the ZPD in place of the search, unless it is negative.
  TableSlot given = no_table;
};

struct Weigh {
  Window window;
  bool within_short_wing = false;
};

/// Sets the windowed centre of the interferogram aside. It never reaches past the short wing.
struct TakePhaseSegment {
  Window window;
};

/// Mertz's ramp.
struct Ramp {
  bool smooth;
};

/// Transforms the samples, and the phase segment if there is one, about the ZPD. The result is
/// `bins` bins from `first_bin`, which counts on through the transform's repeats.
struct Transform {
  Index length;
  double scale;
  Index first_bin;
  Index bins;
};

/// Ends a program, in place of a transform. The result is complex if either side is.
struct Correlate {
  Correlation sizes;
  Constants<float> reference;
  bool reference_is_complex;

  [[nodiscard]] Images<const float> reference_image() const {
    return {reference->data(), reference_is_complex};
  }
};

// Directly after the transform.

struct ProjectOnPhase {
  /// Also multiplies by the sign of Re P x[z].
  bool keep_sign = false;
};

struct Magnitude {};

// On spectra.

struct SelectBins {
  Index first;
  Index count;
};

/// Projects complex bins on the phase of a table's.
struct ProjectOnTable {
  TableSlot phase;
};

/// The argument of complex bins.
struct Angle {};

/// Divides by a table, and on request takes -log10 of that.
struct Ratio {
  TableSlot background;
  bool as_absorbance;
};

/// Re[(x - cold) / (hot - cold)] span + base, for complex bins.
struct Calibrate {
  TableSlot hot;
  TableSlot cold;
  Constants<double> span;
  Constants<double> base;
};

/// x <- numerator / ln(1 + radiance / x), which is Planck's law solved for the temperature.
struct InvertPlanck {
  Constants<double> numerator;
  Constants<double> radiance;
};

/// Value j becomes s gains[j] x(s positions[j] - origin), x being interpolated between the bins.
struct Interpolate {
  /// A pixel whose s is under this, or over its inverse, becomes NaN and is flagged.
  static constexpr double least_scale = 0.5;

  Constants<double> positions;
  double origin;
  Constants<double> gains;
  /// Holds s, which is 1 without it.
  TableSlot scale;
  int taps;
  /// Rows of `taps` weights for even steps from one bin to the next, both included.
  Constants<float> kernel;
};

// Anywhere.

/// Adds a table's flags to the pixel's.
struct InheritFlags {
  TableSlot flags;
};

struct Call {
  std::shared_ptr<const Callback> callback;
  bool has_zpd;
};

// Across pixels. Each of these takes the next of Program::gathers.

/// Collects push-broom frames into lines. Only Polynomial and Rescale may come earlier, and they
/// then act on each reading alone.
struct Assemble {
  std::shared_ptr<const Flight> flight;
};

/// Takes each sample from where the scene had moved to. What comes earlier is as for Assemble.
struct Steady {
  Index row_axis;
  Index column_axis;
  std::optional<Index> sweep_axis;
  /// [sweep][sample][rows, columns]
  Constants<double> offsets;
};

/// The mean of the usable interferograms, flagged if that leaves some out.
struct BinPixels {};

/// The mean, or its standard error, along the one axis that the gather spans.
struct Average {
  bool standard_error;
};

/// A pixel with any of `flags` becomes the mean of those around it that have none.
struct ReplaceFlagged {
  std::uint32_t flags;
};

}  // namespace op

using Op =
    std::variant<op::Polynomial, op::Rescale, op::RepairSpikes, op::DivideByTrend, op::MapSamples,
                 op::SubtractFit, op::FindZpd, op::Weigh, op::TakePhaseSegment, op::Ramp,
                 op::Transform, op::Correlate, op::ProjectOnPhase, op::Magnitude, op::SelectBins,
                 op::ProjectOnTable, op::Angle, op::Ratio, op::Calibrate, op::InvertPlanck,
                 op::Interpolate, op::InheritFlags, op::Call, op::Assemble, op::Steady,
                 op::BinPixels, op::Average, op::ReplaceFlagged>;

}  // namespace centerburst
