#include "tools/simulate/interferometer.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace centerburst {
namespace {

/// The ZPD moves across the array in steps, so that the fringes can be tabulated.
constexpr Index shifts = 33;
constexpr double shift_step = 0.125;

constexpr PhaseError forward_phase{0.3, 4};
constexpr PhaseError backward_phase{-0.4, 2};
/// In samples.
constexpr double backward_delay = 2.6;

}  // namespace

Interferometer::Interferometer(const Simulation& simulation, const Scene& scene, bool is_backward,
                               bool is_imaginary)
    : simulation_(simulation),
      scene_(scene),
      is_backward_(is_backward),
      is_imaginary_(is_imaginary) {
  for (const Component& component : scene.components()) bursts_.push_back(burst_of(component));
}

Interferometer::Burst Interferometer::burst_of(const Component& component) const {
  // The envelope is down to 3e-9 at 1 / width. The rest allows for angles, shifts and wobble.
  const Index reach = std::lround(1.1 / std::ranges::min(component, {}, &Band::width).width) + 16;
  Burst burst{std::max<Index>(simulation_.zpd - reach, 0),
              std::min(simulation_.zpd + reach + 1, simulation_.samples),
              {}};
  if (simulation_.focal_length) return burst;
  for (Index shift = 0; shift < shifts; ++shift) {
    for (Index sample = burst.first; sample < burst.end; ++sample)
      burst.table.push_back(fringe(component, shift, 1, 0, sample));
  }
  return burst;
}

float Interferometer::fringe(const Component& component, Index shift, double cosine, double slip,
                             Index sample) const {
  constexpr Index unshifted = shifts / 2;
  const double delay =
      static_cast<double>(shift - unshifted) * shift_step + (is_backward_ ? backward_delay : 0);
  const double t = cosine * (simulation_.position(sample) - delay - slip);
  // Complex samples are the half of a real interferogram that has the positive frequencies.
  const std::complex<double> carrier = std::polar(
      simulation_.complex_samples ? 0.5 : 1.0, 2 * std::numbers::pi * simulation_.band_start() * t);
  float sum = 0;
  for (const Band& band : component) {
    const std::complex<double> value =
        carrier * band.interferogram(t, is_backward_ ? backward_phase : forward_phase);
    sum += static_cast<float>(is_imaginary_ ? value.imag() : value.real());
  }
  return sum;
}

void Interferometer::add_fringes(const Place& place, const Light& light, double slip, Index first,
                                 std::span<float> samples) const {
  const Index shift = std::lround((0.7F * place.x + 0.3F * place.y) * (shifts - 1));
  for (const auto& [component, amount] : light) {
    if (amount == 0) continue;
    const Burst& burst = bursts_[component];
    const auto margin = static_cast<Index>(std::ceil(std::abs(slip)));
    const Index begin = std::max(first, burst.first - margin);
    const Index end = std::min(first + std::ssize(samples), burst.end + margin);
    if (burst.table.empty() || slip != 0) {
      const double cosine = simulation_.cosine(place.number);
      for (Index i = begin; i < end; ++i)
        samples[i - first] +=
            amount * fringe(scene_.components()[component], shift, cosine, slip, i);
    } else {
      const float* fringes = &burst.table[shift * (burst.end - burst.first)];
      for (Index i = begin; i < end; ++i) samples[i - first] += amount * fringes[i - burst.first];
    }
  }
}

}  // namespace centerburst
