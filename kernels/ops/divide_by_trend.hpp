#pragma once

#include "kernels/pixel_samples.hpp"
#include "kernels/trend_fit.hpp"

namespace centerburst::op {

/// x <- x mean(x) / trend(x). A pixel whose trend falls below `least` of its mean is lost.
///
/// The samples meet no table, which would outweigh them: each piece of the trend takes their
/// moments, and is evaluated as a polynomial.
struct DivideByTrend {
  static constexpr int terms = TrendFit::terms;

  ConstantView<std::int32_t> starts;
  PreciseView polynomials;
  PreciseView inverse;
  float step;
  int band;
  float least;

  DivideByTrend(const TrendFit& fit, double least_share)
      : starts(fit.starts),
        polynomials(fit.polynomials),
        inverse(fit.inverse),
        step(fit.step),
        band(fit.band),
        least(static_cast<float>(least_share)) {}

  auto views() { return std::tie(starts, polynomials, inverse); }
  static int taps_per_value() { return 4; }
  [[nodiscard]] Index spare_bytes(Index /*samples*/) const {
    return (Index{terms} * pieces() + Index{2} * unknowns()) * size_of<Precise>;
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(PixelSamples& pixel) const {
    auto* of_pieces = pixel.spare<Precise>();
    Precise* projections = of_pieces + Index{terms} * pieces();
    Precise* coefficients = projections + unknowns();
    const float unit = magnitude_of(pixel.largest);
    project<Team>(pixel, of_pieces, projections);
    // The B-splines add up to 1.
    const Precise mean = scaled(
        Team::sum(unknowns(), [&](int j) { return projections[j]; }) / precise(pixel.samples),
        unit);
    Team::split(unknowns(), [&](const auto& part, int row) {
      const Precise* near = projections + lesser(greater(row - band / 2, 0), unknowns() - band);
      const PreciseView weights = inverse.part(Index{row} * band, band);
      const Precise sum = part.sum(band, [&](int j) { return weights[j] * near[j]; });
      if (part.is_leader()) coefficients[row] = tidied(sum);
    });
    Team::sync();
    Team::each(terms * pieces(), [&](int n) {
      const int piece = n / terms;
      Precise sum{};
      for (int j = 0; j < terms; ++j)
        sum = sum + coefficients[piece + j] * polynomials[(piece * terms + j) * terms + n % terms];
      of_pieces[n] = scaled(tidied(sum), unit);
    });
    Team::sync();
    divide<Team>(pixel, of_pieces, mean);
    pixel.check_range<Team>();
  }

 private:
  [[nodiscard]] CENTERBURST_INLINE int pieces() const { return starts.size - 1; }
  [[nodiscard]] CENTERBURST_INLINE int unknowns() const { return pieces() + terms - 1; }

  /// Sums the samples, in units of their magnitude, under each B-spline.
  template <class Team>
  CENTERBURST_TEAM_CODE void project(const PixelSamples& pixel, Precise* shares,
                                     Precise* projections) const {
    const float gain = inverse_magnitude_of(pixel.largest);
    Team::split(pieces(), [&, step = step](const auto& part, int piece) {
      const Precise* x = pixel.x + starts[piece];
      const auto moments = part.sum(starts[piece + 1] - starts[piece], [&](int i) {
        const Plain u = static_cast<Plain>(i) * step;
        Registers<Precise, terms> powers{{scaled(x[i], gain)}};
        unrolled<terms, 1>([&](int k) { powers[k] = powers[k - 1] * u; });
        return powers;
      });
      part.each(terms, [&](int j) {
        Precise sum{};
        unrolled<terms>(
            [&](int k) { sum = sum + moments[k] * polynomials[(piece * terms + j) * terms + k]; });
        shares[piece * terms + j] = sum;
      });
    });
    Team::sync();
    Team::each(unknowns(), [&](int spline) {
      Precise sum{};
      for (int j = greater(spline - pieces() + 1, 0); j < lesser(spline + 1, terms); ++j)
        sum = sum + shares[(spline - j) * terms + j];
      projections[spline] = tidied(sum);
    });
    Team::sync();
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void divide(const PixelSamples& pixel, const Precise* trend,
                                    Precise mean) const {
    const auto level = static_cast<float>(plain(mean));
    const float inverse_level = 1 / level;
    Team::split(pieces(), [&, step = step, least = least](const auto& part, int piece) {
      Precise* x = pixel.x + starts[piece];
      Registers<Precise, terms> c;
      unrolled<terms>([&](int k) { c[k] = trend[piece * terms + k]; });
      part.each(starts[piece + 1] - starts[piece], [&](int i) {
        const Plain u = static_cast<Plain>(i) * step;
        const Precise low = ((c[3] * u + c[2]) * u + c[1]) * u + c[0];
        const float brightness = static_cast<float>(plain(low)) * inverse_level;
        // Only the fringes are divided, so float32 is enough.
        const float fringe = quick_quotient(static_cast<float>(difference(x[i], low)), brightness);
        x[i] = mean + (brightness >= least && brightness <= FLT_MAX ? fringe : NAN);
      });
    });
  }
};

}  // namespace centerburst::op
