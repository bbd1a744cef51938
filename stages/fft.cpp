// X[k] = 2 dx sum of x[i] exp(-2 pi i k t / M) at k / (M dx).

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "core/limits.hpp"
#include "stages/reference_arrays.hpp"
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
    if (const Values& segment = pixel.phase_segment; segment.size() > 0)
      pixel.phase_spectrum = transform(*pixel.context, segment, segment.rows() / 2);
    pixel.x = from_complex(transform(*pixel.context, pixel.x, pixel.zpd));
    // A pixel that its fit explains entirely leaves only rounding, on which no two programs agree.
    const double least_norm = 1e5 * pixel.rounding * scale() * static_cast<double>(input_.length);
    pixel.set_sensitivity(std::max(pixel.x.matrix().norm(), least_norm));
    pixel.show_loss();
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(op::Transform{length_, scale(), first_bin_, bins_});
  }

  [[nodiscard]] Index reference_bytes() const override {
    // P, with X twice while its parts are taken apart, or else with a transform under way.
    const Index spectrum = 2 * bins_ * size_of<double>;
    const Index transforming = (is_baseband() ? 0 : spectrum) + length_ * size_of<double> +
                               ReferenceDft::call_bytes(length_);
    return spectrum + std::max(2 * spectrum, transforming);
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

  /// Whether the bins are 0 to M/2 of real samples.
  [[nodiscard]] bool is_baseband() const { return !input_.is_complex && first_bin_ == 0; }

  /// Bins 0 to M/2 of one part of the samples.
  [[nodiscard]] Eigen::ArrayXcd transform_part(ReferenceContext& context,
                                               const Eigen::Ref<const Eigen::ArrayXd>& part,
                                               Index zpd) const {
    // The exponential has period M in t, so each sample adds to slot t mod M.
    auto folded = fresh_array<Eigen::ArrayXd>(length_);
    folded.setZero();
    for (Index done = 0, slot = (length_ - zpd % length_) % length_; done < part.size(); slot = 0) {
      const Index count = std::min(length_ - slot, part.size() - done);
      folded.segment(slot, count) += scale() * part.segment(done, count);
      done += count;
    }
    for (Index pass = 1; pass < context.passes; ++pass) context.dft(folded);
    return context.dft(folded);
  }

  [[nodiscard]] Eigen::ArrayXcd transform(ReferenceContext& context, const Values& x,
                                          Index zpd) const {
    if (is_baseband()) return transform_part(context, x.col(0), zpd);
    Eigen::ArrayXcd spectrum = Eigen::ArrayXcd::Zero(bins_);
    for (Index part = 0; part < x.cols(); ++part) {
      const Eigen::ArrayXcd half = transform_part(context, x.col(part), zpd);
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
