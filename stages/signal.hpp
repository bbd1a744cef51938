#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/gather.hpp"
#include "core/ops.hpp"
#include "core/options.hpp"

namespace centerburst {

enum class PhaseMethod { none, mertz, mertz_signed, stored, magnitude };

/// What a chain of stages is run for.
enum class Product {
  spectra,
  noise,          ///< their standard error over the sweeps
  zpd,            ///< the ZPD alone
  phase_segment,  ///< P, the transform from which the phase is taken
  phase,          ///< the argument of P
};

/// Evenly spaced wavenumbers or wavelengths that are not a transform's bins.
struct EvenGrid {
  double start;
  double step;
  std::string unit;
};

/// What the pixels and their values mean at some point of the chain. Planning passes it from stage
/// to stage before any data is touched.
struct Signal {
  Product product = Product::spectra;
  /// Whether the chain runs on a source, and not on the input.
  bool is_source = false;

  Shape pixels = {};
  /// It stays among the pixel axes, and has the length 1 once it is averaged.
  std::optional<Index> sweep_axis = {};
  bool is_averaged = false;
  /// `instrument.scan`, and the axis of its frames, which becomes that of the lines.
  std::shared_ptr<const Options> scan = {};
  std::optional<Index> frame_axis = {};
  /// As in a Flight::Detector.
  bool is_deskewed = false;
  /// How far the scene has moved in each frame, if a stage follows an uneven path: along and across
  /// the track for a scan, and else along the image's two axes.
  Constants<double> offsets = {};
  /// The steps across pixels so far.
  std::vector<Gather> gathers = {};

  /// Values for each pixel.
  Index length = 0;
  std::string quantity = "interferogram";
  /// Empty for a pure number.
  std::string units = "counts";
  bool is_complex = false;
  /// Whether the values are per unit of wavenumber.
  bool is_density = false;
  /// Whether a stage has moved the values along the axis.
  bool is_interpolated = false;
  /// Whether the ZPD is an index or comes from a source, in place of each pixel's own search.
  bool is_zpd_given = false;
  /// Whether a crop has taken bins off the low end of the spectrum, and off the high one.
  bool is_cut_below = false;
  bool is_cut_above = false;
  /// The values are the phase segment itself, which later windows leave alone.
  bool is_phase_segment = false;

  double opd_step_cm = 0;
  /// Each sample's OPD in steps from the lowest. Null if the steps are even.
  Constants<double> positions = {};
  Index folding_order = 0;
  /// In cm^-1, for complex interferograms.
  double band_centre = 0;

  TableSlot dark = no_table;
  /// How many gathers precede the ZPD's search. Empty before that.
  std::optional<Index> zpd_level = {};
  /// Where the config says that the ZPD lies, among the even steps.
  std::optional<IndexRange> zpd_range = {};
  /// The correction that `fft` is to finish.
  PhaseMethod phase_method = PhaseMethod::none;
  TableSlot stored_phase = no_table;
  /// The ramp that `fft` is to apply for a later stage.
  std::optional<op::Ramp> ramp = {};
  /// The narrowest apodization so far, if any was given a width.
  std::optional<Index> window_half_width = {};

  /// The samples that went into the transform.
  Index transformed_samples = 0;
  /// 0 for an interferogram.
  Index transform_length = 0;
  /// Counted from the wavenumber 0.
  Index first_bin = 0;
  std::optional<EvenGrid> grid = {};
  /// Set after a matched filter.
  std::optional<Index> first_lag = {};

  [[nodiscard]] bool is_spectrum() const { return transform_length > 0; }
  /// "wavenumber", "wavelength", "opd" or "lag".
  [[nodiscard]] std::string axis_name() const;
  [[nodiscard]] std::string axis_unit() const;
  /// Where a value lies on that axis. The OPD counts from the first sample.
  [[nodiscard]] double coordinate(Index position) const;
  /// The largest |t| that reaches the transform.
  [[nodiscard]] Index largest_offset(Index zpd) const;

  /// The pixel axes other than the sweeps'.
  [[nodiscard]] std::vector<Index> spatial_axes() const;
  /// The last two of those, or as many as there are.
  [[nodiscard]] std::vector<Index> image_axes() const;
  /// Passes the pixels through a step that crosses them.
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
