#pragma once

#include <vector>

#include "kernels/ops/imaginary_rule.hpp"
#include "kernels/planck.hpp"
#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Re[(x - cold) / (hot - cold)] span + base, for complex bins.
struct Calibrate {
  /// For each bin: the cold blackbody's radiance, and how much more the hot one has.
  struct Tables {
    std::vector<float> base;
    std::vector<float> span;

    Tables(const std::vector<double>& wavenumbers, double hot_kelvin, double cold_kelvin) {
      for (const double wavenumber : wavenumbers) {
        const double lower = blackbody_radiance(wavenumber, cold_kelvin);
        base.push_back(static_cast<float>(lower));
        span.push_back(static_cast<float>(blackbody_radiance(wavenumber, hot_kelvin) - lower));
      }
    }
  };

  TableView hot;
  TableView cold;
  ConstantView<float> span;
  ConstantView<float> base;
  ImaginaryRule rule;

  auto views() { return std::tie(hot, cold, span, base); }
  static Index output_width(Index input_width) { return input_width / 2; }

  template <class Visit>
  CENTERBURST_TEAM_CODE void for_each_spectrum(const Visit& visit) const {
    visit(hot);
    visit(cold);
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const float* scene = rows.in(pixel);
    const auto* hot_bins = hot.row<float>(pixel);
    const auto* cold_bins = cold.row<float>(pixel);
    const std::uint32_t flags = rows.flags[pixel];
    const float alive = (flags & flag::constant) != 0 ? 0 : 1;
    Team::fill(rows.out(pixel), rows.output_width, [&, span = span, base = base](Index k) {
      const ComplexBin zero = complex_bin(cold_bins, k);
      const ComplexBin contrast = complex_bin(hot_bins, k) - zero;
      const float gain = gain_for(contrast);
      const float share =
          quick_quotient(dot((complex_bin(scene, k) - zero) * gain, contrast * gain),
                         dot(contrast * gain, contrast * gain));
      return finite_or_nan(alive * (share * span[k] + base[k]));
    });
    if ((flags & flag::unusable) != 0 || !rule.applies_to(rows.output_width)) return;
    if (!is_real<Team>({scene, hot_bins, cold_bins, rows.output_width}) && Team::is_leader())
      rows.flags[pixel] = flags | flag::not_real;
  }

 private:
  struct Terms {
    float weight;
    float real;
    float imaginary;
    float roughness;
  };

  struct Spectra {
    const float* scene;
    const float* hot;
    const float* cold;
    int bins;

    /// A bin's weight, and the quotient times that. They are so small that their sums fit float32.
    [[nodiscard]] CENTERBURST_TEAM_CODE Terms at(int k) const {
      const ComplexBin zero = complex_bin(cold, k);
      const ComplexBin contrast = complex_bin(hot, k) - zero;
      const float gain = gain_for(contrast);
      const ComplexBin a = (complex_bin(scene, k) - zero) * gain;
      const ComplexBin b = contrast * gain;
      const float weight = greater(absolute(contrast.re), absolute(contrast.im)) *
                           inverse_magnitude_of(static_cast<float>(4 * bins));
      const float real = quick_quotient(dot(a, b), dot(b, b)) * weight;
      const float imaginary = quick_quotient(dot(a, {-b.im, b.re}), dot(b, b)) * weight;
      return absolute(real) + absolute(imaginary) <= FLT_MAX ? Terms{weight, real, imaginary, 0}
                                                             : Terms{};
    }
  };

  template <class Team>
  [[nodiscard]] CENTERBURST_TEAM_CODE bool is_real(const Spectra& spectra) const {
    const auto plus = [](const Terms& a, const Terms& b) {
      return Terms{a.weight + b.weight, a.real + absolute(b.real),
                   a.imaginary + absolute(b.imaginary), a.roughness + b.roughness};
    };
    const auto sum = [&](int count, const auto& term) {
      Terms own{};
      Team::each(count, [&](int i) { own = plus(own, term(i)); });
      return Team::reduce(own, plus);
    };
    const auto limit = [](const Terms& sums) {
      return ImaginaryRule::largest_share * greater(sums.weight, sums.real);
    };
    const int step = ImaginaryRule::probe_step(spectra.bins);
    const Terms probed =
        sum((spectra.bins + step - 1) / step, [&](int i) { return spectra.at(i * step); });
    if (probed.imaginary <= limit(probed) / 2) return true;
    const Terms all = sum(spectra.bins - rule.lag, [&](int k) {
      Terms terms = spectra.at(k);
      terms.roughness = absolute(terms.imaginary - spectra.at(k + rule.lag).imaginary);
      return terms;
    });
    return all.imaginary <= limit(all) ||
           all.roughness >= ImaginaryRule::least_roughness * all.imaginary;
  }
};

}  // namespace centerburst::op
