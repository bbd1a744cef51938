#pragma once

#include <cmath>

#include "kernels/pixel_samples.hpp"
#include "kernels/trend_fit.hpp"

namespace centerburst::op {

/// x <- x mean(x) / trend(x). A pixel whose trend falls below `least` of its mean is lost.
///
/// The samples meet no table, which would outweigh them: each piece of the trend takes their
/// moments, and is evaluated as a polynomial.
struct DivideByTrend {
  static constexpr int terms = TrendFit::terms;
  /// The fit works in units of the samples' magnitude, in which they stay below this.
  static constexpr float largest_value = 2;

  ConstantView<std::int32_t> starts;
  PreciseView polynomials;
  PreciseView inverse;
  float step;
  int band;
  /// Of the sums that give the coefficients.
  float coefficient_bound;
  float least;

  DivideByTrend(const TrendFit& fit, double least_share)
      : starts(fit.starts),
        polynomials(fit.polynomials),
        inverse(fit.inverse),
        step(fit.step),
        band(fit.band),
        coefficient_bound(std::ldexp(largest_value, std::ilogb(fit.largest_gain) + 1)),
        least(static_cast<float>(least_share)) {}

  auto views() { return std::tie(starts, polynomials, inverse); }
  static int taps_per_value() { return 8; }
  [[nodiscard]] Index spare_bytes(Index /*samples*/) const {
    return (Index{terms} * pieces() + Index{2} * unknowns()) * size_of<Precise>;
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(PixelSamples& pixel) const {
    auto* of_pieces = pixel.spare<Precise>();
    Precise* projections = of_pieces + Index{terms} * pieces();
    Precise* coefficients = projections + unknowns();
    const Plain mean = project<Team>(pixel, of_pieces, projections);
    Team::split(unknowns(), [&](const auto& part, int row) {
      const Precise* near = projections + lesser(greater(row - band / 2, 0), unknowns() - band);
      const PreciseView weights = inverse.part(Index{row} * band, band);
      const auto sum = part.sum_of_products(band, coefficient_bound, [&](Index j) {
        return Registers<Summand, 1>{{times(weights[j], near[j])}};
      });
      if (part.is_leader()) coefficients[row] = tidied(sum[0]);
    });
    Team::sync();
    Team::each(terms * pieces(), [&](int n) {
      const int piece = n / terms;
      Precise sum{};
      for (int j = 0; j < terms; ++j)
        sum = sum + coefficients[piece + j] * polynomials[(piece * terms + j) * terms + n % terms];
      of_pieces[n] = tidied(sum);
    });
    Team::sync();
    pixel.check_range<Team>(divide<Team>(pixel, of_pieces, mean));
  }

 private:
  [[nodiscard]] CENTERBURST_INLINE int pieces() const { return starts.size - 1; }
  [[nodiscard]] CENTERBURST_INLINE int unknowns() const { return pieces() + terms - 1; }

  /// Sums the samples under each B-spline, and returns their mean.
  template <class Team>
  CENTERBURST_TEAM_CODE Plain project(const PixelSamples& pixel, Precise* shares,
                                      Precise* projections) const {
    const float gain = inverse_magnitude_of(pixel.largest);
    Team::split(pieces(), [&, step = step](const auto& part, int piece) {
      const Precise* x = pixel.x + starts[piece];
      const auto moments = part.sum_of_products(
          starts[piece + 1] - starts[piece], products_within_bound * largest_value, [&](int i) {
            const Plain u = static_cast<Plain>(i) * step;
            const Precise value = scaled(x[i], gain);
            return Registers<Summand, terms>{
                {times(x[i], gain), times(value, u), times(value * u, u), times(value * u * u, u)}};
          });
      part.each(terms, [&](int j) {
        Precise sum{};
        unrolled<terms>(
            [&](int k) { sum = sum + moments[k] * polynomials[(piece * terms + j) * terms + k]; });
        shares[piece * terms + j] = sum;
      });
    });
    Team::sync();
    // The B-splines add up to 1.
    Precise total{};
    Team::each(unknowns(), [&](int spline) {
      Precise sum{};
      for (int j = greater(spline - pieces() + 1, 0); j < lesser(spline + 1, terms); ++j)
        sum = sum + shares[(spline - j) * terms + j];
      projections[spline] = tidied(sum);
      total = total + sum;
    });
    Team::sync();
    return Team::reduce(plain(total), [](Plain a, Plain b) { return a + b; }) /
           static_cast<Plain>(pixel.samples);
  }

  /// Returns a bound of the results.
  template <class Team>
  CENTERBURST_TEAM_CODE float divide(const PixelSamples& pixel, const Precise* trend,
                                     Plain mean) const {
    const float gain = inverse_magnitude_of(pixel.largest);
    const float unit = magnitude_of(pixel.largest);
    const auto inverse_mean = static_cast<float>(1 / mean);
    const Precise level = precise(mean * unit);
    int peak_bits = 0;
    Team::split(pieces(), [&, step = step, least = least](const auto& part, int piece) {
      Precise* x = pixel.x + starts[piece];
      const Precise* own = trend + Index{piece} * terms;
      float size = 0;
      unrolled<terms>([&](int k) { size += absolute(static_cast<float>(plain(own[k]))); });
      Registers<BoundedSum, terms - 1> c;
      unrolled<terms - 1>(
          [&](int k) { c[k] = BoundedSum(2 * magnitude_of(size)) + times(own[k], 1.0F); });
      const Precise cubic = own[terms - 1];
      part.each(starts[piece + 1] - starts[piece], [&](int i) {
        const Plain u = static_cast<Plain>(i) * step;
        Precise low = cubic;
        unrolled<terms - 1>([&](int n) { low = (c[terms - 2 - n] + times(low, u)).value(); });
        const float brightness = static_cast<float>(plain(low)) * inverse_mean;
        // Only the fringes are divided, so float32 is enough.
        const float quotient =
            quick_quotient(static_cast<float>(difference(scaled(x[i], gain), low)), brightness);
        const float fringe = brightness >= least && brightness <= FLT_MAX ? quotient * unit : NAN;
        x[i] = level + fringe;
        peak_bits = greater(peak_bits, bits_as<int>(absolute(fringe)));
      });
    });
    return absolute(static_cast<float>(plain(level))) +
           bits_as<float>(Team::reduce(peak_bits, Greater{}));
  }
};

}  // namespace centerburst::op
