#pragma once

#include "kernels/ops/imaginary_rule.hpp"
#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Re[(x - cold) / (hot - cold)] span + base, for complex bins. x and cold are first turned back by
/// the phase that their slips have given them.
struct Calibrate {
  /// What that takes.
  struct Alignment {
    SweepView slips = {};
    /// In cycles a sample: where the first bin lies, and the step to the next.
    double first_frequency = 0;
    double frequency_step = 0;
    /// If the bins have been moved to their true wavenumbers, the factor by which they lay apart.
    TableView scale = {};
    /// If they have been moved unevenly, how many steps from that frequency each one lay.
    ConstantView<float> places = {};
  };

  TableView hot;
  TableView cold;
  /// For each bin: how much more radiance the hot view has than the cold one, and the cold one's.
  ConstantView<float> span;
  ConstantView<float> base;
  ImaginaryRule rule;
  Alignment alignment = {};

  auto views() {
    return std::tie(hot, cold, span, base, alignment.slips, alignment.scale, alignment.places);
  }
  static Index output_width(Index input_width) { return input_width / 2; }

  template <class Visit>
  CENTERBURST_TEAM_CODE void for_each_spectrum(const Visit& visit) const {
    visit(hot);
    visit(cold);
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const Spectra<Unturned> spectra{rows.in(pixel), hot.row<float>(pixel), cold.row<float>(pixel),
                                    rows.output_width};
    const SweepVerdict* verdict = alignment.slips.find(alignment.slips.sweep_of(pixel));
    if (verdict == nullptr || (verdict->slip == 0 && verdict->cold_slip == 0))
      return calibrate<Team>(spectra, verdict != nullptr && verdict->is_out_of_reach, rows, pixel);
    const Precise scale =
        alignment.scale.exists() ? precise(*alignment.scale.row<double>(pixel)) : precise(1.0F);
    const auto turn_for = [&](float slip) {
      return Turn{precise(alignment.first_frequency) * scale * slip,
                  precise(alignment.frequency_step) * scale * slip,
                  alignment.places.size > 0 ? alignment.places.data : nullptr};
    };
    calibrate<Team>(Spectra<Turn>{spectra.scene, spectra.hot, spectra.cold, spectra.bins,
                                  turn_for(verdict->slip), turn_for(verdict->cold_slip)},
                    verdict->is_out_of_reach, rows, pixel);
  }

 private:
  struct Unturned {
    CENTERBURST_TEAM_CODE ComplexBin operator()(ComplexBin bin, Index /*k*/) const { return bin; }
  };

  /// Turns bin k by start + k step whole turns, with places[k] for k if there are any.
  struct Turn {
    Precise start;
    Precise step;
    const float* places;

    CENTERBURST_TEAM_CODE ComplexBin operator()(ComplexBin bin, Index k) const {
      const Precise turns =
          start + step * (places != nullptr ? places[k] : static_cast<float>(static_cast<int>(k)));
      const Plain half_turns = 2 * difference(turns, precise(rint(plain(turns))));
#ifdef __CUDACC__
      ComplexBin phasor;
      sincospif(half_turns, &phasor.im, &phasor.re);
#else
      const double sine = cos_pi(absolute(0.5 - absolute(half_turns)));
      const ComplexBin phasor{static_cast<float>(cos_pi(absolute(half_turns))),
                              static_cast<float>(half_turns < 0 ? -sine : sine)};
#endif
      return bin * phasor;
    }
  };
  struct Terms {
    float weight;
    float real;
    float imaginary;
    float roughness;
  };

  /// The scene and the hot view, less the cold one.
  struct Differences {
    ComplexBin signal;
    ComplexBin contrast;
  };

  template <class Turning>
  struct Spectra {
    const float* scene;
    const float* hot;
    const float* cold;
    int bins;
    Turning turn_scene = {};
    Turning turn_cold = {};

    [[nodiscard]] CENTERBURST_TEAM_CODE Differences differences(Index k) const {
      const ComplexBin zero = turn_cold(complex_bin(cold, k), k);
      return {turn_scene(complex_bin(scene, k), k) - zero, complex_bin(hot, k) - zero};
    }

    /// A bin's weight, and the quotient times that. They are so small that their sums fit float32.
    [[nodiscard]] CENTERBURST_TEAM_CODE Terms at(int k) const {
      const auto [signal, contrast] = differences(k);
      const float gain = gain_for(contrast);
      const ComplexBin a = signal * gain;
      const ComplexBin b = contrast * gain;
      const float weight = greater(absolute(contrast.re), absolute(contrast.im)) *
                           inverse_magnitude_of(static_cast<float>(4 * bins));
      const float real = quick_quotient(dot(a, b), dot(b, b)) * weight;
      const float imaginary = quick_quotient(dot(a, {-b.im, b.re}), dot(b, b)) * weight;
      return absolute(real) + absolute(imaginary) <= FLT_MAX ? Terms{weight, real, imaginary, 0}
                                                             : Terms{};
    }
  };

  template <class Team, class Turning>
  CENTERBURST_TEAM_CODE void calibrate(const Spectra<Turning>& spectra, bool is_out_of_reach,
                                       const RowBuffers& rows, Index pixel) const {
    const std::uint32_t flags = rows.flags[pixel];
    const float alive = (flags & flag::constant) != 0 ? 0 : 1;
    Team::fill(rows.out(pixel), rows.output_width,
               [&, spectra = spectra, span = span, base = base](Index k) {
                 const auto [signal, contrast] = spectra.differences(k);
                 const float gain = gain_for(contrast);
                 const float share = quick_quotient(dot(signal * gain, contrast * gain),
                                                    dot(contrast * gain, contrast * gain));
                 return finite_or_nan(alive * (share * span[k] + base[k]));
               });
    if ((flags & flag::unusable) != 0) return;
    const bool is_unreal =
        is_out_of_reach || (rule.applies_to(rows.output_width) && !is_real<Team>(spectra));
    if (is_unreal && Team::is_leader()) rows.flags[pixel] = flags | flag::not_real;
  }

  template <class Team, class Turning>
  [[nodiscard]] CENTERBURST_TEAM_CODE bool is_real(const Spectra<Turning>& spectra) const {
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
