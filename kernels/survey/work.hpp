#pragma once

// A survey decides about the whole sweeps of an array, from the complex spectra of a fixed sample
// of its pixels. Its steps are written once, for a team as in kernels/team.hpp, of which they use
// `each`, `reduce`, `sync` and `is_leader`. So a GPU takes the decisions without the host.

#include <cstddef>

#include "centerburst/flags.hpp"
#include "kernels/butterfly.hpp"
#include "kernels/sweep_verdict.hpp"

#ifdef __CUDACC__
#define CENTERBURST_SURVEY_CODE __device__ inline
#else
#define CENTERBURST_SURVEY_CODE inline
#endif

namespace centerburst::survey {

/// The largest slip against the hot view that is undone, in samples.
inline constexpr int largest_slip = 64;

/// What is to be decided.
struct Tasks {
  bool finds_outliers = false;
  bool rejects_outliers = false;
  /// Each sweep against the others of its direction.
  bool finds_shifts = false;
  /// Whether the sweeps of each direction are then added up, and go on as one.
  bool co_adds = false;
  /// Each sweep against the views of a calibration.
  bool finds_slips = false;
  bool measures_noise = false;
  /// Whether the input's survey needs the array's spectra, or what is found of them.
  bool is_view = false;
  /// How many take turns.
  int directions = 1;
  bool knows_directions = false;

  [[nodiscard]] bool any() const {
    return finds_outliers || finds_shifts || finds_slips || measures_noise || is_view;
  }
};

using Phasor = Cartesian<double>;

/// Rows of complex bins, stored as [pixels / inner][sweeps][inner], with the flags of each.
struct Spectra {
  float* bins = nullptr;
  std::uint32_t* flags = nullptr;
  int sweeps = 1;
  int pixels = 0;
  int inner = 1;
  int width = 0;

  [[nodiscard]] CENTERBURST_INLINE Index rows() const { return Index{sweeps} * pixels; }
  /// The sweeps repeat.
  [[nodiscard]] CENTERBURST_INLINE Index number(int sweep, int pixel) const {
    return (Index{pixel / inner} * sweeps + sweep % sweeps) * inner + pixel % inner;
  }
  [[nodiscard]] CENTERBURST_INLINE float* row(int sweep, int pixel) const {
    return bins + 2 * number(sweep, pixel) * width;
  }
  [[nodiscard]] CENTERBURST_INLINE bool is_usable(int sweep, int pixel) const {
    return (flags[number(sweep, pixel)] & (flag::unusable | flag::masked)) == 0;
  }
};

/// Some of a row's bins.
struct Band {
  int first = 0;
  int count = 0;
  /// In cycles a sample: where the row's first bin lies, and the step to the next.
  double origin = 0;
  double step = 0;

  [[nodiscard]] CENTERBURST_INLINE double frequency(double bin) const {
    return origin + bin * step;
  }
};

/// How the array was sampled.
struct Scan {
  int samples = 0;
  /// Negative for complex samples, which are only moved by whole steps.
  int folding_order = 0;
  /// The bins that the config keeps.
  Band band;

  /// How many bins there are for each independent one, from 1 to 2.
  [[nodiscard]] CENTERBURST_INLINE double oversampling() const { return 1 / (band.step * samples); }
};

/// What is known of the views that serve one sweep, before the scene is seen.
struct ViewFacts {
  /// Where the cold view's burst lies against the hot one's, by their envelopes.
  int cold_lag = 0;
  /// How much stronger the hot view's signal is.
  double cold_weakness = 1;
  bool is_out_of_reach = false;
  /// One of the two is an outlier among its view's sweeps.
  bool is_outlier = false;
  /// The hot view against the other sweeps of its own, if it has enough to tell.
  bool knows_hot_shift = false;
  float hot_shift = 0;
  /// The same of the cold view.
  float cold_shift = 0;
  /// As SweepVerdict::noise.
  double hot_noise = 0;
  double cold_noise = 0;
};

/// The views of a calibration, or a background as `hot`, at the sampled pixels.
struct Views {
  static constexpr int most_cells = 64;

  Spectra hot;
  Spectra cold;
  /// They repeat along the sweeps, as often as both views do.
  const ViewFacts* facts = nullptr;
  int fact_count = 0;

  /// The bins that have light.
  Band lit;
  /// Those are summed in an even number of cells, each so far from the next and so wide. A gap
  /// between them makes their noise independent.
  int cells = 0;
  int cell_pitch = 1;
  int cell_width = 1;
  /// They bring the cells' products to about 1, and their noise to about one level.
  Registers<float, most_cells> cell_weights = {};
  double unit = 1;
  /// In samples: a radian of a fringe, how far the peak of an envelope can lie from the true slip
  /// at worst, and a step that is short beside a fringe.
  double radian = 1;
  int reach = 1;
  double fine_step = 1;
};

/// How a sweep agrees with the others of its direction.
struct Match {
  /// Its correlation with them, over theirs with themselves: as it was measured, and once shifted.
  Phasor as_measured;
  Phasor as_shifted;
  /// The standard error of each part.
  double error;
  /// Its burst is clear, but lies beyond the lags that were searched.
  bool is_astray = false;
};

/// A pixel's peers are those whose level is at least its own over this.
inline constexpr double odd_pixel_ratio = 10;

/// Whether a pixel with so few peers would outweigh the others, as a fire, a spike or noise can.
CENTERBURST_SURVEY_CODE bool is_far_above(Index peers, Index lit_pixels) {
  return 4 * peers <= lit_pixels;
}

/// Some of the sampled pixels. Each word holds a float64's share, so that a team can add them up.
struct PixelSet {
  static constexpr int word_bits = 48;
  Registers<double, 2> words = {};

  CENTERBURST_SURVEY_CODE void add(int pixel) {
    (pixel < word_bits ? words[0] : words[1]) +=
        static_cast<double>(std::uint64_t{1} << pixel % word_bits);
  }
  [[nodiscard]] CENTERBURST_SURVEY_CODE bool has(int pixel) const {
    return (static_cast<std::uint64_t>(pixel < word_bits ? words[0] : words[1]) >>
                pixel % word_bits &
            1U) != 0;
  }
};

/// A sweep's slip and that of its cold view.
struct SlipFit {
  bool has_light = false;
  bool is_out_of_reach = false;
  double slip = 0;
  double cold_slip = 0;
  double misfit = 0;
  bool is_doubtful = false;
  /// It leaves nothing but noise.
  bool is_exact = false;
};

/// All that the steps read and write, in the memory of the processor that takes them.
struct Work {
  /// Neighbours whose spectra are added before sweeps are compared, which lifts a weak burst.
  static constexpr int cluster_pixels = 16;

  Tasks tasks;
  Scan scan;
  Spectra spectra;
  Views views;

  SweepVerdict* verdicts = nullptr;
  /// If set, gets each sweep's SweepVerdict::whole_slip.
  float* slips = nullptr;

  /// For each sweep and pixel, whether it is odd there.
  bool* votes = nullptr;
  /// For each sweep, and as templates for each direction.
  Spectra clusters;
  Spectra templates;
  Match* matches = nullptr;
  /// For each direction.
  Spectra means;
  SlipFit* proposals = nullptr;
  SlipFit* fits = nullptr;

  /// The pixels in which sweeps are compared.
  [[nodiscard]] CENTERBURST_SURVEY_CODE int voters() const { return lesser(spectra.pixels, 20); }
  [[nodiscard]] CENTERBURST_SURVEY_CODE int pixel_of_voter(int voter) const {
    return voter * spectra.pixels / voters();
  }

  /// The spectra that go on to the later stages.
  [[nodiscard]] CENTERBURST_INLINE const Spectra& transformed() const {
    return tasks.co_adds ? means : spectra;
  }
};

}  // namespace centerburst::survey
