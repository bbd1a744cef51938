#include "tools/simulate/instrument.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/random.hpp"
#include "tools/simulate/noise.hpp"

namespace centerburst {
namespace {

/// The share of its fringes that a sweep keeps.
float modulation_of(SweepFault fault) {
  return fault == SweepFault::dead ? 0 : fault == SweepFault::dim ? 0.5F : 1;
}

/// A knock rings in the middle of the long wing, at a frequency within every scene's band.
void add_disturbance(const Simulation& simulation, Index first, std::span<float> samples) {
  constexpr double counts = 1000;
  constexpr double frequency = 0.14;
  const auto wing = static_cast<double>(simulation.long_wing());
  const double middle = 2 * simulation.zpd < simulation.samples ? wing / 2 : -wing / 2;
  for (Index i = 0; i < std::ssize(samples); ++i) {
    const double t = static_cast<double>(first + i - simulation.zpd) - middle;
    samples[i] += static_cast<float>(counts * std::exp(-std::pow(10 * t / wing, 2)) *
                                     std::cos(2 * std::numbers::pi * frequency * t));
  }
}

}  // namespace

SimulatedInstrument::SimulatedInstrument(const Simulation& simulation)
    : simulation_(simulation),
      scene_(make_scene(simulation)),
      textured_scene_(dynamic_cast<const TexturedScene*>(scene_.get())),
      detector_(simulation) {
  for (int part = 0; part < (simulation.complex_samples ? 2 : 1); ++part) {
    for (int direction = 0; direction < (simulation.sweeps ? 2 : 1); ++direction)
      interferometers_[part].emplace_back(simulation, *scene_, direction == 1, part == 1);
  }
}

const Shape& SimulatedInstrument::pixels_of(View view) const {
  if (textured_scene_ != nullptr) return textured_scene_->traces();
  return view == View::background ? simulation_.background : simulation_.pixels;
}

void SimulatedInstrument::record(const Trace& trace, Index first, std::span<float> scratch,
                                 std::span<double> counts) const {
  std::ranges::fill(scratch, 0.0F);
  if (textured_scene_ != nullptr) return record_ground(trace, first, scratch, counts);
  add_noise(trace, first, scratch);
  const Place place(pixels_of(trace.view), trace.pixel);
  const SweepFault fault = simulation_.fault_of(trace.view, trace.sweep);
  Light light = scene_->light(trace.view, place);
  for (Share& share : light) share.amount *= modulation_of(fault) * detector_.response(trace.pixel);
  interferometer_of(trace).add_fringes(place, light, simulation_.slip(trace.view, trace.sweep),
                                       first, scratch);
  if (fault == SweepFault::disturbed) add_disturbance(simulation_, first, scratch);
  detector_.read(trace.pixel, trace.sweep, trace.view, first, scratch, counts);
  if (fault == SweepFault::nan) std::ranges::fill(counts, std::numeric_limits<double>::quiet_NaN());
}

void SimulatedInstrument::record_ground(const Trace& trace, Index first, std::span<float> scratch,
                                        std::span<double> counts) const {
  // The fringes stay with the detector, so in a scan they depend on the row and not on the frame.
  const Index rows = simulation_.pixels.back();
  const Place place = simulation_.scan ? Place({rows, 1}, trace.pixel % rows)
                                       : Place(simulation_.pixels, trace.pixel);
  const Interferometer& interferometer = interferometer_of(trace);
  interferometer.add_fringes(place, TexturedScene::gases, 0, first, scratch);
  for (Index i = 0; i < std::ssize(scratch); ++i) scratch[i] *= trace.ground[i].gas;
  interferometer.add_fringes(place, TexturedScene::continuum, 0, first, scratch);
  // The detector adds the pedestal of the mean brightness.
  constexpr auto pedestal = static_cast<float>(Detector::pedestal_counts);
  for (Index i = 0; i < std::ssize(scratch); ++i)
    scratch[i] = trace.ground[i].brightness * (pedestal + scratch[i]) - pedestal;

  add_noise(trace, first, scratch);
  if (simulation_.scan) return detector_.read_row(place.number, first, scratch, counts);
  detector_.read(trace.pixel, trace.sweep, View::scene, first, scratch, counts);
}

void SimulatedInstrument::add_noise(const Trace& trace, Index first,
                                    std::span<float> samples) const {
  const int part = trace.is_imaginary ? 1 : 0;
  const Index most_sweeps =
      std::max(simulation_.sweeps.value_or(1), simulation_.view_sweeps.value_or(1));
  const Index frame = (2 * static_cast<Index>(trace.view) + part) * most_sweeps + trace.sweep;
  const std::uint64_t seed =
      random_bits(simulation_.seed, frame * volume(simulation_.pixels) + trace.pixel);
  const auto noise = static_cast<float>(simulation_.noise) * detector_.noise_factor(trace.pixel);
  for (Index i = 0; i < std::ssize(samples); ++i)
    samples[i] += noise * noise_from(random_bits(seed, first + i));
}

const Interferometer& SimulatedInstrument::interferometer_of(const Trace& trace) const {
  return interferometers_[trace.is_imaginary ? 1 : 0][trace.sweep % 2];
}

}  // namespace centerburst
