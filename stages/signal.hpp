#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/gather.hpp"
#include "kernels/motion.hpp"
#include "stages/paths.hpp"

namespace centerburst {

struct Route;

/// Numbers that the chains of a plan share.
template <class T>
using Constants = std::shared_ptr<const std::vector<T>>;

template <class T>
Constants<T> share(std::vector<T> values) {
  return std::make_shared<const std::vector<T>>(std::move(values));
}

/// Evenly spaced wavenumbers or wavelengths that are not a transform's bins.
struct EvenGrid {
  double start;
  double step;
  std::string unit;
};

/// Where the values of a spectrum lie.
struct Bins {
  Index transform_length;
  /// The samples that went into the transform.
  Index samples;
  /// Counted from the wavenumber 0.
  Index first;
  /// Whether a crop has taken bins off the low end, and off the high one.
  bool is_cut_below = false;
  bool is_cut_above = false;
  /// Whether a stage has moved the values along the axis, and the grid that it may have put them
  /// on.
  bool is_interpolated = false;
  std::optional<EvenGrid> grid = {};
  bool is_per_wavelength = false;
  /// The table of the factors by which `off_axis` has stretched each pixel's axis, if it has.
  std::optional<int> scale_table = {};
  /// Set by `axis_correction`: the value of bin `first` + j comes from `first` + places[j].
  struct Origins {
    Index first;
    Constants<float> places;
  };
  std::optional<Origins> origins = {};
  /// Set if the input holds spectra: bin `first` + j lies at wavenumbers[j], which is `fraction` of
  /// a step past where a transform would put it.
  struct Given {
    Index first;
    double fraction;
    Constants<double> wavenumbers;
  };
  std::optional<Given> given = {};
};

/// What the pixels and their values mean at some point of a chain. Each stage turns the signal that
/// it gets into the one that it gives, before any data is touched.
struct Signal {
  // The pixels.
  Shape pixels = {};
  /// As in ArrayInfo.
  Shape origin = {};
  /// It stays among the pixel axes, and has the length 1 once it is averaged.
  std::optional<Index> sweep_axis = {};
  bool is_averaged = false;
  /// `input.sweep_directions`.
  std::optional<Index> directions = {};
  /// Whether each of the sweeps is by now the mean of a direction's.
  bool is_co_added = false;
  /// Whether the windows follow each sweep's slip.
  bool follows_slips = false;
  /// The axis of a push-broom's frames, which becomes that of the lines.
  std::optional<Index> frame_axis = {};
  /// Set if a stage follows an uneven path.
  std::shared_ptr<const Motion> motion = {};
  /// Set once `assemble` has made lines of the frames.
  std::shared_ptr<const Route> route = {};
  /// One for each stage so far that has crossed pixels.
  std::vector<Gather> gathers = {};

  // The values of each pixel.
  Index length = 0;
  std::string quantity = "interferogram";
  /// Empty for a pure number.
  std::string units = "counts";
  bool is_complex = false;
  /// Whether they are per unit of wavenumber.
  bool is_density = false;
  /// Whether they are the phase segment itself, which later windows leave alone.
  bool is_phase_segment = false;

  // Their axis.
  double opd_step_cm = 0;
  /// Null if the steps are even. Until they are, the step above is their mean.
  std::shared_ptr<const Paths> paths = {};
  /// How many gathers precede the ZPD's search. Empty before that.
  std::optional<Index> zpd_level = {};
  /// The narrowest apodization so far, if any was given a width.
  std::optional<Index> window_half_width = {};
  /// Set after the transform.
  std::optional<Bins> bins = {};
  /// Set after a matched filter.
  std::optional<Index> first_lag = {};

  [[nodiscard]] bool is_spectrum() const { return bins.has_value(); }
  /// 2 for complex values.
  [[nodiscard]] int parts() const { return is_complex ? 2 : 1; }

  /// The pixel axes of the result, which has no axis for sweeps that are averaged.
  [[nodiscard]] Shape result_pixels() const;
  /// Those, and the values of a pixel.
  [[nodiscard]] Shape result_shape() const;

  /// "wavenumber", "wavelength", "opd" or "lag".
  [[nodiscard]] std::string axis_name() const;
  [[nodiscard]] std::string axis_unit() const;
  /// Where a value lies on that axis. The OPD counts from the first sample.
  [[nodiscard]] double coordinate(Index position) const;
  [[nodiscard]] std::vector<double> coordinates() const;
  /// Of a spectrum's value, in cm^-1, whatever the axis.
  [[nodiscard]] double wavenumber(Index position) const;
  /// 1 without a sweep axis.
  [[nodiscard]] Index sweeps() const { return sweep_axis ? pixels[*sweep_axis] : 1; }
  /// The largest |t| that reaches the transform; 0 if the input holds spectra, which do not tell.
  [[nodiscard]] Index largest_offset(Index zpd) const;

  /// The pixel axes other than the sweeps'.
  [[nodiscard]] std::vector<Index> spatial_axes() const;
  /// The last two of those, or as many as there are.
  [[nodiscard]] std::vector<Index> image_axes() const;
  /// As `resample_opd` leaves it.
  [[nodiscard]] Signal on_even_steps() const;
  /// Passes the pixels through a stage that crosses them.
  void apply(const Gather& gather);
};

/// The two sides of an interferogram, in samples.
struct Wings {
  Index short_wing;
  Index long_wing;
  /// +1 if the long wing follows the ZPD.
  int side;

  Wings(Index samples, Index zpd)
      : short_wing(std::min(zpd, samples - 1 - zpd)),
        long_wing(std::max(zpd, samples - 1 - zpd)),
        side(zpd <= samples - 1 - zpd ? 1 : -1) {}
};

}  // namespace centerburst
