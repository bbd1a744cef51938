// X[k] = 2 dx sum of x[i] exp(-2 pi i k t / M) at k / (M dx), and the end of the phase correction.

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "core/limits.hpp"
#include "stages/reference_pixel.hpp"
#include "stages/registry.hpp"

namespace centerburst {
namespace {

/// Below this fraction of its peak, |P| is too weak for float32 to tell its phase.
constexpr double undetermined_phase = 1e-3;

Index read_length(const Options& options, Index samples) {
  if (const auto length = options.find<Index>("length")) return *length;
  const Index length = options.get<Index>("zero_fill") *
                       static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(samples)));
  if (length > limits::transform_length) {
    options.reject("zero_fill", fmt::format("gives a transform of {} points, and the limit is {}. "
                                            "Lower it.",
                                            length, limits::transform_length));
  }
  return length;
}

class Fft final : public Stage {
 public:
  Fft(const Options& options, Signal& signal)
      : input_(signal), length_(read_length(options, signal.length)) {
    signal.transform_length = length_;
    signal.length = length_ / 2 + 1;
    signal.is_complex = signal.phase_method == PhaseMethod::none;
  }

  void apply(ReferencePixel& pixel) const override {
    const Eigen::ArrayXcd spectrum = transform(pixel, pixel.x);
    pixel.transform_norm = spectrum.matrix().norm();
    pixel.rounding *= scale() * static_cast<double>(input_.length);
    switch (input_.phase_method) {
      case PhaseMethod::none:
        pixel.x = spectrum.real();
        pixel.imaginary = spectrum.imag();
        break;
      case PhaseMethod::magnitude:
        pixel.x = spectrum.abs2().sqrt();
        break;
      case PhaseMethod::mertz: {
        const Eigen::ArrayXcd phase = transform(pixel, pixel.phase_segment);
        const Eigen::ArrayXd strength = phase.abs2().sqrt();
        pixel.x = (strength > 0)
                      .select((spectrum * phase.conjugate()).real() / strength, spectrum.real());
        pixel.undetermined = strength <= undetermined_phase * strength.maxCoeff();
      }
    }
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(op::Transform{length_, scale()});
    if (input_.phase_method == PhaseMethod::mertz) ops.emplace_back(op::ProjectOnPhase{});
    if (input_.phase_method == PhaseMethod::magnitude) ops.emplace_back(op::Magnitude{});
  }

  [[nodiscard]] Index reference_bytes() const override {
    return (input_.length + 4 * length_) * size_of<double> + ReferenceDft::bytes(length_);
  }

  [[nodiscard]] std::optional<std::string> warning(Index zpd) const override {
    const Index half_width = input_.window_half_width.value_or(Wings(input_.length, zpd).long_wing);
    if (length_ >= 2 * half_width) return {};
    return fmt::format(
        "the transform's {} points are under twice the window's half-width of {}, so "
        "narrow lines can fall between bins. Raise fft.zero_fill or fft.length.",
        length_, half_width);
  }

 private:
  [[nodiscard]] double scale() const { return 2 * input_.opd_step_cm; }

  [[nodiscard]] Eigen::ArrayXcd transform(ReferencePixel& pixel, const Eigen::ArrayXd& x) const {
    // The exponential has period M in t, so each sample adds to slot t mod M.
    Eigen::ArrayXd folded = Eigen::ArrayXd::Zero(length_);
    Index slot = (length_ - pixel.zpd % length_) % length_;
    for (const double sample : x) {
      folded[slot] += scale() * sample;
      if (++slot == length_) slot = 0;
    }
    for (Index pass = 1; pass < pixel.passes; ++pass) pixel.dft(folded);
    return pixel.dft(folded);
  }

  Signal input_;
  Index length_;
};

}  // namespace

StageType fft_stage() {
  return {.name = "fft",
          .summary = "Transforms about the ZPD. The result is complex without phase_correction",
          .options = {{.name = "zero_fill",
                       .type = OptionType::integer,
                       .help = "the transform's length, in multiples of the first power of two "
                               "that holds the samples",
                       .fallback = "1",
                       .min = 1,
                       .max = limits::transform_length,
                       .alternative = "length"},
                      {.name = "length",
                       .type = OptionType::integer,
                       .help = "the transform's length itself; samples beyond it fold in",
                       .min = 2,
                       .max = limits::transform_length}},
          .precedes = {"crop"},
          .needs_zpd = true,
          .at_most_once = true,
          .make = make_stage<Fft>};
}

}  // namespace centerburst
