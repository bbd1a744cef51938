#include "datasets/simulated_instrument.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <utility>

#include "core/random.hpp"

namespace centerburst {
namespace {

using std::numbers::pi;

constexpr double pedestal_counts = 20000;
/// The continuum's height that gives a centre burst of about 12,000 counts.
constexpr double brightness = 56000;

/// phase(f) = offset + dispersion (f - centre)^2, beside the slope of a shifted ZPD.
constexpr double phase_offset = 0.3;
constexpr double dispersion = 4;
constexpr double dispersion_centre = 0.22;

constexpr Index shifts = 33;
constexpr double shift_step = 0.125;

/// Nearly Gaussian with unit variance: the sum of four uniform numbers.
float noise_from(std::uint64_t bits) {
  const auto sum = static_cast<int>((bits & 0xffff) + (bits >> 16 & 0xffff) +
                                    (bits >> 32 & 0xffff) + (bits >> 48));
  return static_cast<float>(sum - 2 * 0xffff) * (std::numbers::sqrt3_v<float> / 0x10000);
}

Index long_wing(const Simulation& simulation) {
  return std::max(simulation.zpd, simulation.samples - 1 - simulation.zpd);
}

Index power_of_two(Index value) { return static_cast<Index>(std::bit_ceil<std::uint64_t>(value)); }

}  // namespace

Index Simulation::zero_fill() const { return transform_length() / power_of_two(samples); }

Index Simulation::transform_length() const {
  return power_of_two(std::max(samples, 2 * long_wing(*this)));
}

const std::array<Workload, 3>& workloads() {
  static const std::array<Workload, 3> all{{{"pushbroom", {{1024, 1024}, 256, 32}},
                                            {"camera", {{512, 640}, 2000, 1000}},
                                            {"microscope", {{256, 256}, 4096, 512}}}};
  return all;
}

double SimulatedInstrument::Band::spectrum(double frequency) const {
  return height * std::exp(-std::pow((frequency - centre) / width, 2) / 2);
}

double SimulatedInstrument::Band::interferogram(double t) const {
  // Re of the integral of spectrum(f) exp(i phase(f) + 2 pi i f t), a complex Gaussian in f.
  const double offset = centre - dispersion_centre;
  const std::complex<double> a(1 / (2 * width * width), -dispersion);
  const double b = 2 * pi * t + 2 * dispersion * offset;
  const double phase = phase_offset + dispersion * offset * offset + 2 * pi * centre * t;
  return height *
         std::real(std::polar(1.0, phase) * std::sqrt(pi / a) * std::exp(-b * b / (4.0 * a)));
}

SimulatedInstrument::SimulatedInstrument(Simulation simulation)
    : simulation_(std::move(simulation)),
      bands_{{0, 0.20, 0.05, brightness}, {0, 0.31, 0.045, 0.6 * brightness}} {
  // Lines are wide enough for the scan to resolve, so that apodization changes them by under 1%.
  const double line_width =
      std::clamp(4.0 / static_cast<double>(long_wing(simulation_)), 2e-4, 0.02);
  for (const auto& [gas, centre, depth] :
       {std::tuple{1, 0.16, 0.5}, {1, 0.34, 0.3}, {2, 0.25, 0.6}}) {
    const double continuum = bands_[0].spectrum(centre) + bands_[1].spectrum(centre);
    bands_.push_back({gas, centre, line_width, -depth * continuum});
  }

  reach_ = std::lround(1 / line_width);
  fringes_.resize(shifts * (2 * reach_ + 1));
  for (Index i = 0; i < std::ssize(fringes_); ++i) {
    const Index shift = i / (2 * reach_ + 1) - shifts / 2;
    const double t = static_cast<double>(i % (2 * reach_ + 1) - reach_) -
                     static_cast<double>(shift) * shift_step;
    for (const Band& band : bands_)
      fringes_[i][band.part] += static_cast<float>(band.interferogram(t));
  }
}

std::vector<SimulatedInstrument::Pixel> SimulatedInstrument::pixels_in(const Box& box) const {
  const Index columns = simulation_.pixels.back();
  const Index rows = volume(simulation_.pixels) / columns;
  std::vector<Pixel> pixels(volume(box.extent));
  for_each_run(Box::whole(simulation_.pixels), box, [&](const Run& run) {
    for (Index i = 0; i < run.length; ++i) {
      const Index number = run.source + i;
      const Index row = number / columns;
      const float x = (static_cast<float>(number % columns) + 0.5F) / static_cast<float>(columns);
      const float y = (static_cast<float>(row) + 0.5F) / static_cast<float>(rows);
      const float off_axis = (x - 0.5F) * (x - 0.5F) + (y - 0.5F) * (y - 0.5F);
      const float gain = 1 - 0.6F * off_axis;
      const float plume = 1 / (1 + 20 * off_axis);
      pixels[run.target + i] = {random_bits(simulation_.seed, number),
                                std::lround((0.7F * x + 0.3F * y) * (shifts - 1)),
                                {gain, gain * plume, gain * x}};
    }
  });
  return pixels;
}

void SimulatedInstrument::record(const Box& pixels, Index first_sample, Index samples,
                                 std::uint16_t* counts, Index sample_stride,
                                 Index pixel_stride) const {
  const auto noise = static_cast<float>(simulation_.noise);
  for (const Pixel& pixel : pixels_in(pixels)) {
    const auto* fringes = &fringes_[pixel.shift * (2 * reach_ + 1) + reach_];
    for (Index i = 0; i < samples; ++i) {
      const Index t = first_sample + i - simulation_.zpd;
      float value = noise * noise_from(random_bits(pixel.noise_seed, first_sample + i));
      if (std::abs(t) <= reach_) {
        for (int part = 0; part < parts; ++part) value += pixel.amounts[part] * fringes[t][part];
      }
      counts[i * sample_stride] =
          static_cast<std::uint16_t>(std::clamp(pedestal_counts + 0.5 + value, 0.0, 65535.0));
    }
    counts += pixel_stride;
  }
}

void SimulatedInstrument::true_spectra(const Box& pixels, Index first_bin, Index bins,
                                       float* spectra) const {
  std::vector<std::array<double, parts>> shapes(bins);
  const auto length = static_cast<double>(simulation_.transform_length());
  for (Index k = 0; k < bins; ++k) {
    const double frequency = static_cast<double>(first_bin + k) / length;
    for (const Band& band : bands_)
      shapes[k][band.part] += Simulation::opd_step_cm * band.spectrum(frequency);
  }
  for (const Pixel& pixel : pixels_in(pixels)) {
    for (const auto& shape : shapes) {
      double sum = 0;
      for (int part = 0; part < parts; ++part) sum += pixel.amounts[part] * shape[part];
      *spectra++ = static_cast<float>(sum);
    }
  }
}

}  // namespace centerburst
