// X[k] = 2 dx sum of x[i] exp(-2 pi i k t / M) at k / (M dx).

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <limits>

#include "core/limits.hpp"
#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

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

/// The lowest bin of the band in which the light lies, counted from the wavenumber 0.
Index lowest_bin(const Options& options, const Options& instrument, const Signal& input,
                 Index length) {
  if (input.is_complex) {
    const double centre = instrument.find<double>("band_centre").value_or(0) * input.opd_step_cm *
                          static_cast<double>(length);
    if (std::abs(centre) > 0x1p52)
      options.reject("cannot count bins as far as instrument.band_centre. Lower that.");
    return std::llround(centre) - length / 2;
  }
  const auto order = instrument.get<Index>("folding_order");
  return order % 2 == 0 ? order / 2 * length : (order + 1) / 2 * length - length / 2;
}

class Fft final : public PixelStage {
 public:
  Fft(const Options& options, Signal& signal, const StageContext& context)
      : input_(signal),
        length_(read_length(options, signal.length)),
        first_bin_(lowest_bin(options, context.instrument(), signal, length_)),
        bins_(signal.is_complex ? length_ : length_ / 2 + 1) {
    signal.bins = {length_, signal.length, first_bin_};
    signal.length = bins_;
    signal.is_complex = true;
    signal.quantity = "single-beam spectrum";
    signal.units = signal.units.empty() ? "cm" : signal.units + " cm";
    signal.is_density = true;
  }

  void apply(ReferencePixel& pixel) const override {
    pixel.x = from_complex(transform(pixel, pixel.x));
    // A pixel that its fit explains entirely leaves only rounding, on which no two programs agree.
    const double least_norm = 1e5 * pixel.rounding * scale() * static_cast<double>(input_.length);
    pixel.sensitivity.setConstant(bins_, std::max(pixel.x.matrix().norm(), least_norm));
    pixel.nan_distance.setConstant(bins_, std::numeric_limits<double>::infinity());
    if (pixel.phase_segment.size() > 0)
      pixel.phase_spectrum = transform(pixel, pixel.phase_segment);
    pixel.show_loss();
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(op::Transform{length_, scale(), first_bin_, bins_});
  }

  [[nodiscard]] Index reference_bytes() const override {
    return ((input_.is_complex ? 2 : 1) * input_.length + 2 * length_ + 6 * bins_) *
               size_of<double> +
           ReferenceDft::bytes(length_);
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

  [[nodiscard]] Eigen::ArrayXcd transform(const ReferencePixel& pixel, const Values& x) const {
    Eigen::ArrayXcd spectrum = Eigen::ArrayXcd::Zero(bins_);
    for (Index part = 0; part < x.cols(); ++part) {
      // The exponential has period M in t, so each sample adds to slot t mod M.
      Eigen::ArrayXd folded = Eigen::ArrayXd::Zero(length_);
      Index slot = (length_ - pixel.zpd % length_) % length_;
      for (const double sample : x.col(part)) {
        folded[slot] += scale() * sample;
        if (++slot == length_) slot = 0;
      }
      ReferenceDft& dft = pixel.context->dft;
      for (Index pass = 1; pass < pixel.context->passes; ++pass) dft(folded);
      const Eigen::ArrayXcd half = dft(folded);
      // It has that period in k too, and for a real part X[-k] is the conjugate of X[k].
      Index k = (first_bin_ % length_ + length_) % length_;
      for (std::complex<double>& bin : spectrum) {
        const std::complex<double> term = 2 * k <= length_ ? half[k] : std::conj(half[length_ - k]);
        bin += part == 0 ? term : std::complex(-term.imag(), term.real());
        if (++k == length_) k = 0;
      }
    }
    return spectrum;
  }

  Signal input_;
  Index length_;
  Index first_bin_;
  Index bins_;
};

}  // namespace

template <>
StageType describe_stage<stage::Fft>() {
  return {.name = "fft",
          .summary = "Transforms about the ZPD. The result is complex without phase_correction",
          .options = {{.name = "zero_fill",
                       .type = OptionType::integer,
                       .help = "the transform's length, in multiples of the first power of two "
                               "that holds the samples",
                       .fallback = "1",
                       .min = 1,
                       .max = limits::transform_length,
                       .alternative = "length",
                       .field = field<&stage::Fft::zero_fill>},
                      {.name = "length",
                       .type = OptionType::integer,
                       .help = "the transform's length itself; samples beyond it fold in",
                       .min = 2,
                       .max = limits::transform_length,
                       .field = field<&stage::Fft::length>}},
          .needs_zpd = true,
          .at_most_once = true,
          .make = make_stage<Fft>};
}

}  // namespace centerburst
