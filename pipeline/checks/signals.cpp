#include "pipeline/checks/signals.hpp"

#include <fmt/format.h>

#include <map>

#include "kernels/ops/imaginary_rule.hpp"
#include "pipeline/checks/census.hpp"
#include "pipeline/checks/median.hpp"
#include "pipeline/checks/verdicts.hpp"

namespace centerburst {
namespace {

using BandValues = Eigen::Array<double, SignalNote::band_count, 1>;

/// Above this, a burst is far from being noise.
constexpr double strong_crest = 25;

BandValues values_of(const SignalNote::Bands& bands) {
  return Eigen::Array<float, SignalNote::band_count, 1>::Map(bands.data()).cast<double>();
}

template <class Member>
std::vector<double> all_of_notes(std::span<const SignalNote> notes, Member member) {
  std::vector<double> values(notes.size());
  std::ranges::transform(notes, values.begin(), member);
  return values;
}

/// Of the sweeps whose numbers `include` accepts. Empty if they are fewer than three.
template <class Include>
std::optional<BandValues> median_bands(std::span<const SignalNote> sweeps, const Include& include) {
  BandValues median;
  for (int band = 0; band < SignalNote::band_count; ++band) {
    std::vector<double> values;
    for (const SignalNote& note : sweeps) {
      if (include(note.place.sweep)) values.push_back(note.bands[band]);
    }
    if (values.size() < 3) return std::nullopt;
    std::ranges::sort(values);
    median[band] = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  }
  return median;
}

/// Of one pixel's sweeps, those that are far weaker than the strong ones, or far from the median.
std::vector<Index> find_odd_sweeps(std::span<const SignalNote> sweeps, bool is_calibrated) {
  constexpr double least_deviation = 0.05;
  constexpr double least_times_typical = 4;
  const std::vector<double> norms = all_of_notes(
      sweeps, [](const SignalNote& note) { return values_of(note.bands).matrix().norm(); });
  const bool is_clear = std::ranges::max(all_of_notes(sweeps, &SignalNote::crest)) > strong_crest;
  const double least_clear_share = sweeps.size() == 2 ? 0.85 : 0.75;
  // The instrument's own emission can cancel more of a scene in one direction than in the other.
  const double weakest = quantile_of(norms, 0.75) * (is_calibrated ? 0.3
                                                     : is_clear    ? least_clear_share
                                                                   : 0.5);

  std::vector<double> deviations(sweeps.size());
  if (const auto median = median_bands(sweeps, [](Index /*sweep*/) { return true; })) {
    // The two directions may differ, and a sweep need only be like those of its own.
    const std::array of_direction{median_bands(sweeps, [](Index sweep) { return sweep % 2 == 0; }),
                                  median_bands(sweeps, [](Index sweep) { return sweep % 2 == 1; })};
    deviations = all_of_notes(sweeps, [&](const SignalNote& note) {
      const auto distance = [&](const BandValues& other) {
        return (values_of(note.bands) - other).matrix().norm();
      };
      return std::min(distance(*median),
                      distance(of_direction[note.place.sweep % 2].value_or(*median))) /
             std::max(median->matrix().norm(), 1e-300);
    });
  }
  const double farthest = std::max(least_deviation, least_times_typical * median_of(deviations));
  std::vector<Index> odd;
  for (std::size_t i = 0; i < sweeps.size(); ++i) {
    if (norms[i] < weakest || deviations[i] > farthest) odd.push_back(sweeps[i].place.sweep);
  }
  return odd;
}

/// Fails if many notes have a position in `peak`. `finding` goes on with "their ZPD".
void check_peaks_off_zpd(std::span<const SignalNote> notes, std::string_view name,
                         Index SignalNote::*peak, std::string_view finding, std::string_view advice,
                         CheckList& checks) {
  constexpr double largest_share = 0.25;
  const auto has_peak = [&](const SignalNote& note) { return note.*peak >= 0; };
  const Index count = std::ranges::count_if(notes, has_peak);
  const double share = static_cast<double>(count) / static_cast<double>(notes.size());
  checks.add_at_most(name, share, largest_share, [&] {
    const SignalNote& example = *std::ranges::find_if(notes, has_peak);
    return fmt::format(
        "{} of {} sampled interferograms have {} their ZPD, such as at sample {} for a ZPD at {}. "
        "{}",
        count, notes.size(), finding, example.*peak, example.zpd, advice);
  });
  checks.point_at({.pixels = results_where(notes, has_peak)});
}

}  // namespace

void check_dc_level(std::span<const SignalNote> notes, CheckList& checks) {
  constexpr double largest_pedestal = 0.25;
  const double pedestal = median_of(all_of_notes(notes, &SignalNote::pedestal));
  checks.add_at_most("dc_level", pedestal, largest_pedestal, [&] {
    return fmt::format(
        "most of the {} sampled interferograms stand on a level of {:.2g} times their fringes or "
        "more, which leaks into the spectrum and its phase. Add dc_removal.",
        notes.size(), pedestal);
  });
  checks.point_at({.pixels = results_of(notes)});
}

void check_given_zpd(std::span<const SignalNote> notes, CheckList& checks) {
  check_peaks_off_zpd(
      notes, "given_zpd", &SignalNote::stray_burst, "a centre burst far from",
      "Check zpd.index, zpd.search or zpd.from, and that all views run in the same directions.",
      checks);
}

void check_second_burst(std::span<const SignalNote> notes, CheckList& checks) {
  check_peaks_off_zpd(notes, "second_burst", &SignalNote::rival, "a second peak beside",
                      "One is a spike, a bad frame or another sweep: add despike, or confine the "
                      "ZPD with zpd.search.",
                      checks);
}

void check_sweeps(std::span<const SignalNote> notes, bool is_calibrated, CheckList& checks) {
  constexpr double largest_share = 0.25;
  std::vector<SignalNote> transformed;
  std::ranges::copy_if(notes, std::back_inserter(transformed), &SignalNote::has_bands);
  Index pixels = 0;
  std::map<Index, Index> odd_in;
  Suspects suspects;
  for (auto first = transformed.begin(), end = first; first != transformed.end(); first = end) {
    end = std::find_if(first, transformed.end(), [&](const SignalNote& note) {
      return note.place.pixel != first->place.pixel;
    });
    ++pixels;
    const std::vector<Index> own = find_odd_sweeps({first, end}, is_calibrated);
    for (const Index sweep : own) ++odd_in[sweep];
    if (!own.empty()) suspects.pixels.push_back(first->place.result);
  }
  if (pixels == 0) return checks.skip("sweeps");
  Index most = 0;
  std::vector<Index> odd;
  for (const auto& [sweep, count] : odd_in) {
    most = std::max(most, count);
    if (static_cast<double>(count) > largest_share * static_cast<double>(pixels))
      odd.push_back(sweep);
  }
  checks.add_at_most("sweeps", static_cast<double>(most) / static_cast<double>(pixels),
                     largest_share, [&] {
                       return fmt::format(
                           "{} {} from the others in {} of {} sampled pixels. A dead, dim or "
                           "disturbed sweep spoils the mean: set "
                           "average_sweeps.reject_outliers, or check input.sweep_axis.",
                           name_sweeps(odd), odd.size() > 1 ? "differ" : "differs", most, pixels);
                     });
  checks.point_at(suspects);
}

// Noise that steers the phase adds about half its power, over the signal's, to a bin.
void check_phase_noise(std::span<const SignalNote> notes, CheckList& checks) {
  BandValues power = BandValues::Zero();
  std::vector<double> crests;
  bool has_sweeps = false;
  for (const SignalNote& note : notes) {
    if (!note.has_phase_bands) continue;
    power += values_of(note.phase_bands).square();
    crests.push_back(note.crest);
    has_sweeps |= note.place.sweep > 0;
  }
  if (crests.empty()) return checks.skip("phase_noise");
  // One sweep's own noise hides a small bias, which the mean of many does not.
  const double least = has_sweeps ? 10 : 2;
  // A band that fills all wavenumbers leaves no floor to see, and then the burst tells more.
  const double crest = median_of(crests) / strong_crest;
  const double floor = std::max(quantile_of({power.begin(), power.end()}, 0.25), 1e-300);
  // A wandering baseline fills the lowest bands, but by far less than a line does.
  constexpr double drift_discount = 30;
  power.head<3>() /= drift_discount;
  const double signal =
      std::max(power.maxCoeff() / floor - 1, crest > 1 ? least * crest * crest : 0);
  checks.add_at_least("phase_noise", signal, least, [&] {
    return fmt::format(
        "the phase of the {} sampled interferograms has only {:.2g} times the power of its noise, "
        "so Mertz's method reads too high. Check the shutter, add weak sweeps up with co_add, or "
        "take the phase from a strong view "
        "with phase_correction.method: stored.",
        crests.size(), signal);
  });
  checks.point_at({.pixels = results_of(notes)});
}

void check_shared_phase(std::span<const SignalNote> notes, CheckList& checks) {
  using Parts = Eigen::Array<double, SignalNote::quotient_parts, 1>;
  struct Sums {
    double count = 0;
    Parts contrast = Parts::Zero();
    Parts real = Parts::Zero();
    Parts imaginary = Parts::Zero();
    Parts squares = Parts::Zero();
  };
  std::map<Index, Sums> by_sweep;
  for (const SignalNote& note : notes) {
    if (!note.has_quotients) continue;
    const auto quotients = Eigen::ArrayXcd::Map(note.quotients.data(), SignalNote::quotient_parts);
    Sums& sums = by_sweep[note.place.sweep];
    ++sums.count;
    sums.contrast += Parts::Map(note.contrasts.data());
    sums.real += quotients.real();
    sums.imaginary += quotients.imag();
    sums.squares += quotients.imag().square();
  }
  constexpr double fewest_pixels = 8;
  constexpr double standard_errors = 4;
  const double limit = op::ImaginaryRule::largest_share;
  for (const auto& [sweep, sums] : by_sweep) {
    const Parts scatter = (sums.squares - sums.imaginary.square() / sums.count).max(0).sqrt();
    const double share = (sums.imaginary.abs() - standard_errors * scatter).max(0).sum() /
                         std::max(sums.contrast.sum(), sums.real.abs().sum());
    if (sums.count < fewest_pixels || !(share > limit)) continue;
    checks.add_at_most("imaginary_part", share, limit, [&, number = sweep, pixels = sums.count] {
      return fmt::format(
          "the calibrated spectra of sweep {} have an imaginary part of "
          "{:.2g} over {} sampled pixels, {}",
          number, share, pixels, differing_phase_advice);
    });
    return checks.point_at({.pixels = results_of(notes)});
  }
}

void check_background(std::span<const SignalNote> notes, bool is_calibrated, CheckList& checks) {
  // Float32 rounding stays under this, and no two measurements come so near.
  constexpr double least_distance = 2e-6;
  std::vector<double> distances = all_of_notes(notes, &SignalNote::source_distance);
  std::erase(distances, -1);
  if (distances.empty()) return checks.skip("background");
  const double distance = median_of(distances);
  checks.add_at_least("background", distance, least_distance,
                      [&] { return explain_own_background(is_calibrated); });
  checks.point_at({.pixels = results_of(notes)});
}

std::string explain_own_background(bool is_calibrated) {
  return fmt::format(
      "{} has the input's own samples, so the result shows nothing of the scene. Check its path "
      "and dataset.",
      is_calibrated ? "calibration.hot or cold" : "ratio.background");
}

}  // namespace centerburst
