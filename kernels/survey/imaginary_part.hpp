#pragma once

// The imaginary part of a calibration's quotient, as a function of the slips of the scene and of
// the cold view. With S, H and C the spectra of the scene and the two views, and * the conjugate,
//
//   Im[(S - C)(H - C)*] = Im(S H*) - Im(S C*) - Im(C H*),
//
// and a slip only turns these three products. They are summed once, in cells of a few bins.

#include "kernels/survey/arithmetic.hpp"

namespace centerburst::survey {

/// In samples.
struct Slips {
  double scene;
  double cold;
};

/// The mean square of the quotient's imaginary part beyond its noise, with its standard error, and
/// the part's mean.
struct Misfit {
  double excess;
  double error;
  double mean;
};

/// The scene against the hot view.
struct SceneSignal {
  bool exists;
  /// How much of it is in step at the origin, from 0 to 1.
  double coherence;
  /// How much stronger the hot view is.
  double weakness;
};

/// The mean square with the noise, and what a step of Gauss and Newton needs of its slopes.
struct Valley {
  double cost;
  Slips slope = {};
  double scene_curve = 0;
  double cold_curve = 0;
  double mixed_curve = 0;
};

template <class Team>
class ImaginaryPart {
 public:
  static Index scratch_bytes(const Spectra& spectra) {
    return Views::most_cells * (spectra.pixels * size_of<Cell> + size_of<Pool>)+spectra.pixels *
           size_of<Levels>;
  }

  CENTERBURST_SURVEY_CODE ImaginaryPart(const Views& views, const Spectra& scene, int sweep,
                                        std::byte* scratch)
      : views_(views),
        scene_(scene),
        sweep_(sweep),
        first_(views.lit.frequency(views.lit.first + (views.cell_width - 1) / 2.0)),
        step_(views.lit.step * views.cell_pitch),
        pools_(reinterpret_cast<Pool*>(scratch)),
        cells_(reinterpret_cast<Cell*>(pools_ + Views::most_cells)),
        levels_(reinterpret_cast<Levels*>(cells_ + Index{Views::most_cells} * scene.pixels)) {}

  /// Sums the cells with these slips undone. The rest is exact there, and good for a few fringes
  /// around.
  CENTERBURST_SURVEY_CODE void centre_on(Slips origin) {
    origin_ = origin;
    Team::sync();
    Team::each(scene_.pixels * views_.cells,
               [&](int i) { cells_[i] = sum_cell(i / views_.cells, i % views_.cells); });
    Team::sync();
    leave_out_odd_pixels();
  }

  /// At the last origin.
  [[nodiscard]] CENTERBURST_SURVEY_CODE PixelSet left_out() const { return left_out_; }

  [[nodiscard]] CENTERBURST_SURVEY_CODE SceneSignal scene_signal() const {
    const auto sums = add_up<Team>(scene_.pixels, [&](int pixel) {
      Phasor product{};
      double scene = 0;
      double hot = 0;
      for (int c = 0; c < views_.cells; ++c) {
        const Cell& cell = cell_at(pixel, c);
        product = product + Phasor{cell.products[0], cell.products[1]};
        scene += cell.scene_power;
        hot += cell.hot_power;
      }
      return Sums<4>{{power_of(product), scene * hot, scene, hot}};
    });
    return sums[1] > 0 ? SceneSignal{true, sums[0] / sums[1], sqrt(sums[3] / sums[2])}
                       : SceneSignal{false, 0, 0};
  }

  /// Neighbouring cells share an error of the phase, and not their noise.
  [[nodiscard]] CENTERBURST_SURVEY_CODE Misfit misfit(Slips slips) const {
    Team::sync();
    Team::each(views_.cells, [&](int c) {
      const double frequency = first_ + c * step_;
      pools_[c].factors = factors(undoing(slips.scene - origin_.scene, frequency),
                                  undoing(slips.cold - origin_.cold, frequency));
    });
    Team::sync();
    const int pairs = views_.cells / 2;
    const auto sums = add_up<Team>(scene_.pixels * pairs, [&](int i) {
      Sums<2> parts{};
      double contrast = 0;
      double level = 0;
      for (int half = 0; half < 2; ++half) {
        const int c = i % pairs * 2 + half;
        const Cell& cell = cell_at(i / pairs, c);
        parts[half] = dot(pools_[c].factors, cell.products);
        const double own = contrast_of(cell, pools_[c].factors);
        contrast += own * own;
        level += own * parts[half];
      }
      const double noise = square(parts[0] - parts[1]);
      return Sums<5>{{2 * parts[0] * parts[1], noise, noise * noise, contrast, level}};
    });
    if (!(sums[3] > 0)) return {INFINITY, 0, 0};
    // A few bright pixels leave fewer terms that count.
    const double variance = greater(square(sums[1]) / (scene_.pixels * pairs), sums[2] / 3);
    return {sums[0] / sums[3], sqrt(variance) / sums[3], sums[4] / sums[3]};
  }

  /// Adds the pixels up, which the following need.
  CENTERBURST_SURVEY_CODE void pool() const {
    Team::sync();
    Team::each(views_.cells * terms, [&](int i) {
      const int c = i / terms;
      const int row = i % terms;
      Sums<terms> squares{};
      Sums<3> plain{};
      for (int pixel = 0; pixel < scene_.pixels; ++pixel) {
        const Cell& cell = cell_at(pixel, c);
        unrolled<terms>([&](int n) { squares[n] += cell.products[row] * cell.products[n]; });
        plain = {
            {plain[0] + cell.products[row], plain[1] + cell.hot_power, plain[2] + cell.cold_power}};
      }
      pools_[c].squares[row] = squares;
      pools_[c].sum.products[row] = plain[0];
      if (row == 0) pools_[c].sum.hot_power = plain[1], pools_[c].sum.cold_power = plain[2];
    });
    Team::sync();
  }

  /// For one thread: the correlation with the hot view, of the scene or of the cold view.
  [[nodiscard]] CENTERBURST_SURVEY_CODE double correlation(double slip, bool of_cold) const {
    Undoing turn(slip - (of_cold ? origin_.cold : origin_.scene), first_, step_);
    const int term = of_cold ? 4 : 0;
    double sum = 0;
    for (int c = 0; c < views_.cells; ++c)
      sum +=
          (Phasor{pools_[c].sum.products[term], pools_[c].sum.products[term + 1]} * turn.next()).re;
    return sum;
  }

  /// For one thread.
  template <bool WithSlopes>
  [[nodiscard]] CENTERBURST_SURVEY_CODE Valley valley(Slips slips) const {
    Undoing scene(slips.scene - origin_.scene, first_, step_);
    Undoing cold(slips.cold - origin_.cold, first_, step_);
    Valley sum{};
    double contrast = 0;
    for (int c = 0; c < views_.cells; ++c) {
      const Pool& pool = pools_[c];
      const Sums<terms> f = factors(scene.next(), cold.next());
      const auto through = [&](const Sums<terms>& vector) {
        Sums<terms> image;
        unrolled<terms>([&](int n) { image[n] = dot(pool.squares[n], vector); });
        return image;
      };
      const Sums<terms> image = through(f);
      sum.cost += dot(f, image);
      contrast += square(contrast_of(pool.sum, f));
      if constexpr (WithSlopes) {
        const double omega = full_turn * (first_ + c * step_);
        const Sums<terms> by_scene{{f[1], -f[0], f[3], -f[2], 0, 0}};
        const Sums<terms> by_cold{{0, 0, -f[3], f[2], f[5], -f[4]}};
        const Sums<terms> cold_image = through(by_cold);
        sum.slope.scene += omega * dot(by_scene, image);
        sum.slope.cold += omega * dot(by_cold, image);
        sum.scene_curve += omega * omega * dot(by_scene, through(by_scene));
        sum.cold_curve += omega * omega * dot(by_cold, cold_image);
        sum.mixed_curve += omega * omega * dot(by_scene, cold_image);
      }
    }
    sum.cost /= contrast;
    return sum;
  }

 private:
  /// The real and imaginary parts of S H*, S C* and C H*.
  static constexpr int terms = 6;

  struct Cell {
    Sums<terms> products;
    double scene_power;
    double hot_power;
    double cold_power;
  };

  /// One cell of all pixels.
  struct Pool {
    Cell sum;
    Registers<Sums<terms>, terms> squares;
    /// For the slips that `misfit` is at.
    Sums<terms> factors;
  };

  CENTERBURST_SURVEY_CODE static double dot(const Sums<terms>& a, const Sums<terms>& b) {
    return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]) + (a[4] * b[4] + a[5] * b[5]);
  }

  /// Those of the products in the imaginary part, if the scene and the cold view are turned so.
  CENTERBURST_SURVEY_CODE static Sums<terms> factors(Phasor scene, Phasor cold) {
    const Phasor between = scene * conjugate(cold);
    return {{scene.im, scene.re, -between.im, -between.re, -cold.im, -cold.re}};
  }

  /// |H - C|^2
  CENTERBURST_SURVEY_CODE static double contrast_of(const Cell& cell, const Sums<terms>& factors) {
    return cell.hot_power + cell.cold_power +
           2 * (cell.products[4] * factors[5] - cell.products[5] * factors[4]);
  }

  /// Of a pixel: the scene's power, and the squares of the imaginary part and of its noise.
  using Levels = Sums<3>;

  CENTERBURST_SURVEY_CODE void leave_out_odd_pixels() {
    const auto part_of = [](const Cell& cell) {
      return cell.products[1] - cell.products[3] - cell.products[5];
    };
    Team::each(scene_.pixels, [&](int pixel) {
      Levels sums{};
      for (int c = 0; c < views_.cells; c += 2) {
        const Cell& first = cell_at(pixel, c);
        const double part = part_of(first);
        sums = {{sums[0] + first.scene_power, sums[1] + square(part),
                 sums[2] + square(part - part_of(cell_at(pixel, c + 1)))}};
      }
      levels_[pixel] = sums;
    });
    Team::sync();
    left_out_.words = add_up<Team>(scene_.pixels, [&](int pixel) {
      const Levels own = levels_[pixel];
      Registers<int, 3> peers{};
      int lit = 0;
      for (int other = 0; other < scene_.pixels; ++other) {
        const Levels theirs = levels_[other];
        lit += theirs[0] > 0 ? 1 : 0;
        unrolled<3>([&](int n) { peers[n] += odd_pixel_ratio * theirs[n] >= own[n] ? 1 : 0; });
      }
      PixelSet odd;
      if (!is_far_above(lesser(lesser(peers[0], peers[1]), peers[2]), lit)) return odd.words;
      for (int c = 0; c < views_.cells; ++c) cells_[pixel * views_.cells + c] = {};
      odd.add(pixel);
      return odd.words;
    });
    Team::sync();
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE const Cell& cell_at(int pixel, int cell) const {
    return cells_[pixel * views_.cells + cell];
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE Cell sum_cell(int pixel, int cell) const {
    // Clipping changes the phase.
    const auto is_sound = [&](const Spectra& spectra) {
      return spectra.is_usable(sweep_, pixel) &&
             (spectra.flags[spectra.number(sweep_, pixel)] & flag::saturated) == 0;
    };
    if (!is_sound(scene_) || !is_sound(views_.hot) || !is_sound(views_.cold)) return {};
    const float* scene_row = scene_.row(sweep_, pixel);
    const float* hot_row = views_.hot.row(sweep_, pixel);
    const float* cold_row = views_.cold.row(sweep_, pixel);
    const int first = views_.lit.first + cell * views_.cell_pitch;
    Undoing scene_turn(origin_.scene, views_.lit.frequency(first), views_.lit.step);
    Undoing cold_turn(origin_.cold, views_.lit.frequency(first), views_.lit.step);
    Registers<Phasor, 3> products{};
    Sums<3> powers{};
    for (int k = first; k < first + views_.cell_width; ++k) {
      const Phasor scene = bin_of(scene_row, k) * scene_turn.next();
      const Phasor cold = bin_of(cold_row, k) * cold_turn.next();
      const Phasor hot = bin_of(hot_row, k);
      products = {{products[0] + scene * conjugate(hot), products[1] + scene * conjugate(cold),
                   products[2] + cold * conjugate(hot)}};
      powers = {
          {powers[0] + power_of(scene), powers[1] + power_of(hot), powers[2] + power_of(cold)}};
    }
    const double weight = views_.cell_weights[cell] * views_.unit;
    unrolled<3>([&](int n) { products[n] = times(products[n], weight); });
    return {bits_as<Sums<terms>>(products), powers[0] * weight, powers[1] * weight,
            powers[2] * weight};
  }

  const Views& views_;
  const Spectra& scene_;
  int sweep_;
  /// The cells' frequencies.
  double first_;
  double step_;
  Pool* pools_;
  Cell* cells_;
  Levels* levels_;
  Slips origin_ = {};
  PixelSet left_out_;
};

}  // namespace centerburst::survey
