#pragma once

// A config as types. Each field is the key of the same name in docs/options.md, and one that is
// left empty has that key's default. A source is an array in host memory.

#include <array>
#include <optional>
#include <variant>
#include <vector>

#include "centerburst/recipe.hpp"

namespace centerburst {

enum class WindowKind {
  boxcar,
  triangle,
  hann,
  happ_genzel,
  blackman_harris_3,
  blackman_harris_4,
  blackman_nuttall,
  norton_beer_weak,
  norton_beer_medium,
  norton_beer_strong
};

enum class RampKind { smooth, linear, none };

enum class InterpolationKind { cubic, linear, sinc };

struct Axes {
  int opd_axis = -1;
  std::optional<int> sweep_axis = {};
  std::optional<int> sweep_directions = {};
  std::optional<double> time = {};
};

struct Instrument {
  struct Scan {
    int frame_axis = 0;
    std::optional<double> columns_per_frame = {};
    std::optional<ConstArray> offsets = {};
  };

  std::optional<double> opd_step_cm = {};
  std::optional<double> laser_wavenumber = {};
  std::optional<double> sample_spacing = {};
  std::optional<ConstArray> opd_positions_cm = {};
  std::optional<int> folding_order = {};
  std::optional<double> band_centre = {};
  std::optional<double> saturation_level = {};
  std::optional<Scan> scan = {};
  std::optional<ConstArray> bad_pixels = {};
  std::optional<ConstArray> laser_signal = {};
  std::optional<ConstArray> wavenumber = {};
};

/// The keys by which a source of interferograms has paths of its own.
struct OwnPaths {
  std::optional<ConstArray> laser_signal = {};
  std::optional<ConstArray> opd_positions_cm = {};
};

namespace stage {

struct Dark {
  ConstArray frame;
};

struct FlatField {
  std::optional<ConstArray> gain = {};
  std::optional<ConstArray> frame = {};
};

struct Nonlinearity {
  std::vector<double> coefficients;
};

struct Assemble {
  bool follow_swath = false;
  std::optional<InterpolationKind> interpolation = {};
};

struct Steady {
  std::optional<ConstArray> offsets = {};
  std::optional<InterpolationKind> interpolation = {};
};

struct Despike {
  std::optional<double> threshold = {};
  std::optional<int> guard = {};
};

struct BrightnessCorrection {
  std::optional<double> cutoff = {};
};

struct Binning {
  std::vector<int> size;
};

struct DcRemoval {
  enum class Method { mean, linear, polynomial };
  std::optional<Method> method = {};
  std::optional<int> order = {};
};

struct ResampleOpd {
  enum class Method { spline, least_squares };
  std::optional<Method> method = {};
  std::optional<double> damping = {};
};

struct CoAdd {
  bool reject_outliers = false;
};

struct Zpd {
  std::optional<int> index = {};
  std::optional<std::array<int, 2>> search = {};
  std::optional<ConstArray> from = {};
  OwnPaths from_paths = {};
  std::optional<int> backward_offset = {};
};

struct Apodization {
  std::optional<WindowKind> window = {};
  std::optional<int> half_width = {};
  std::optional<double> edge_taper = {};
};

struct PhaseCorrection {
  enum class Method { mertz, mertz_signed, stored, magnitude };
  std::optional<Method> method = {};
  std::optional<ConstArray> reference = {};
  std::optional<WindowKind> window = {};
  std::optional<int> half_width = {};
  std::optional<double> edge_taper = {};
  std::optional<RampKind> ramp = {};
  bool write_phase = false;
  OwnPaths reference_paths = {};
  std::optional<int> ramp_half_width = {};
  std::optional<int> length = {};
};

struct Fft {
  std::optional<int> zero_fill = {};
  std::optional<int> length = {};
};

struct AverageSweeps {
  bool write_noise = false;
  bool reject_outliers = false;
  bool write_uncertainty = false;
};

struct OffAxis {
  std::optional<ConstArray> scale = {};
  std::vector<double> optical_axis = {};
  std::optional<double> focal_length = {};
  /// `scale` as one number for all pixels.
  std::optional<double> uniform_scale = {};
};

struct AxisCorrection {
  std::vector<double> apparent;
  std::vector<double> actual;
};

struct Crop {
  std::optional<double> min = {};
  std::optional<double> max = {};
};

struct Ratio {
  enum class Result { absorbance, transmittance };
  ConstArray background;
  std::optional<Result> result = {};
  OwnPaths background_paths = {};
};

struct Calibration {
  struct Blackbody {
    ConstArray view;
    double kelvin;
    /// A number, or rows of a wavenumber in cm-1 and the emissivity there.
    std::optional<std::variant<double, ConstArray>> emissivity = {};
    std::optional<double> surroundings_kelvin = {};
    std::optional<double> time = {};
    OwnPaths paths = {};
  };
  enum class Align { none };
  enum class Result { radiance, brightness_temperature };
  Blackbody hot;
  Blackbody cold;
  std::optional<Result> result = {};
  std::optional<RampKind> ramp = {};
  std::optional<Align> align = {};
  /// Further views of each, at other times.
  std::vector<Blackbody> more_hot = {};
  std::vector<Blackbody> more_cold = {};
};

struct Resample {
  enum class Unit { per_cm, um, nm };
  enum class Method { sinc, linear };
  double min;
  double max;
  double step;
  std::optional<Unit> unit = {};
  std::optional<Method> method = {};
  bool per_wavelength = false;
};

struct ReplaceFlagged {
  /// Bits of `flag`.
  std::optional<std::uint32_t> flags = {};
};

struct MatchedFilter {
  enum class Mode { linear, circular };
  ConstArray reference;
  std::optional<Mode> mode = {};
  std::optional<WindowKind> window = {};
};

/// Later releases may add to this list.
using Any = std::variant<Dark, FlatField, Nonlinearity, Assemble, Steady, Despike,
                         BrightnessCorrection, Binning, DcRemoval, ResampleOpd, Zpd, Apodization,
                         PhaseCorrection, Fft, AverageSweeps, OffAxis, Crop, Ratio, Calibration,
                         Resample, ReplaceFlagged, MatchedFilter, Callback, CoAdd, AxisCorrection>;

}  // namespace stage

/// The stages run in the order given. Their values are checked when a plan is made.
CENTERBURST_API Recipe make_recipe(const Instrument& instrument,
                                   const std::vector<stage::Any>& stages, const Axes& axes = {});

}  // namespace centerburst
