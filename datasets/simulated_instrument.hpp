#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/box.hpp"

namespace centerburst {

struct Simulation {
  Shape pixels;
  Index samples;
  /// Near the middle of the array; it lies up to two samples earlier or later elsewhere.
  Index zpd;
  /// Standard deviation, in counts.
  double noise = 2;
  std::uint64_t seed = 1;

  static constexpr double laser_wavenumber = 15798;
  static constexpr int sample_spacing = 4;
  static constexpr double opd_step_cm = sample_spacing / (2 * laser_wavenumber);

  /// 1, or 2 if the transform would not hold twice the long wing otherwise.
  [[nodiscard]] Index zero_fill() const;
  [[nodiscard]] Index transform_length() const;
};

struct Workload {
  std::string_view name;
  Simulation simulation;
};

/// The three cubes that stand for the field in benchmarks.
const std::array<Workload, 3>& workloads();

/// An imaging spectrometer that looks at a continuum through two gases. Every band is a Gaussian,
/// whose interferogram has a closed form, phase error included; no FFT is involved.
class SimulatedInstrument {
 public:
  explicit SimulatedInstrument(Simulation simulation);

  /// The counts of a range of samples for a box of pixels. `sample_stride` and `pixel_stride` say
  /// where they go. Values do not depend on how the cube is cut up.
  void record(const Box& pixels, Index first_sample, Index samples, std::uint16_t* counts,
              Index sample_stride, Index pixel_stride) const;

  /// What an ideal restoration gives in a range of bins, one row for each pixel.
  void true_spectra(const Box& pixels, Index first_bin, Index bins, float* spectra) const;

 private:
  /// The continuum, and what each gas takes from it.
  static constexpr int parts = 3;

  struct Band {
    int part;
    /// In cycles a sample.
    double centre;
    double width;
    double height;

    [[nodiscard]] double spectrum(double frequency) const;
    [[nodiscard]] double interferogram(double t) const;
  };

  struct Pixel {
    std::uint64_t noise_seed;
    /// Which of the tabulated ZPD shifts.
    Index shift;
    std::array<float, parts> amounts;
  };

  [[nodiscard]] std::vector<Pixel> pixels_in(const Box& box) const;

  Simulation simulation_;
  std::vector<Band> bands_;
  /// Beyond this many samples from the ZPD the fringes have died out.
  Index reach_;
  /// [shift][t + reach]
  std::vector<std::array<float, parts>> fringes_;
};

}  // namespace centerburst
