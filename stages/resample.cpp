// Reads the spectrum at even steps of wavenumber or wavelength.

#include <fmt/core.h>

#include <cmath>

#include "core/limits.hpp"
#include "stages/interpolation.hpp"
#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

class Resample final : public PixelStage {
 public:
  Resample(const Options& options, Signal& signal, StageContext& context)
      : input_(signal),
        grid_{options.get<double>("min"), options.get<double>("step"),
              options.get<std::string>("unit")},
        interpolator_(options.get<std::string>("method") == "sinc" ? Interpolator::sinc
                                                                   : Interpolator::linear),
        count_(count_points(options)) {
    const bool per_wavelength = options.get<bool>("per_wavelength");
    if (per_wavelength && (!is_wavelength() || !signal.is_density))
      options.reject(
          "per_wavelength",
          "is for single-beam spectra and radiance on a grid of wavelengths. Turn it off.");
    check_range(options);
    interpolation_ = context.once([&] {
      context.reserve(2 * count_ * size_of<double>);
      std::vector<double> positions(count_);
      std::vector<double> gains(count_, 1);
      for (Index j = 0; j < count_; ++j) {
        positions[j] = (wavenumber(j) - input_.coordinate(0)) / bin_width();
        // |d sigma / d lambda| = sigma / lambda
        if (per_wavelength) gains[j] = wavenumber(j) / point(j);
      }
      return Interpolation(interpolator_, std::move(positions), std::move(gains));
    });
    if (per_wavelength && !signal.units.empty()) {
      const std::size_t at = signal.units.rfind("cm-1");
      signal.units = at != std::string::npos ? signal.units.replace(at, 4, grid_.unit)
                                             : signal.units + " cm-1/" + grid_.unit;
    }
    signal.length = count_;
    signal.bins->grid = grid_;
    signal.bins->is_per_wavelength = per_wavelength;
    signal.bins->is_interpolated = true;
  }

  void apply(ReferencePixel& pixel) const override { interpolation_->apply(pixel); }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(interpolation_->lower(input_.parts()));
  }

  [[nodiscard]] Index reference_bytes() const override { return 9 * count_ * size_of<double>; }

  [[nodiscard]] std::optional<std::string> warning(Index zpd) const override {
    const double resolution =
        1 / (static_cast<double>(input_.largest_offset(zpd)) * input_.opd_step_cm);
    if (const double step = std::abs(wavenumber(1) - wavenumber(0)); step > resolution) {
      return fmt::format(
          "resample takes steps of up to {:.3g} cm-1 through a spectrum resolved to {:.3g}, so "
          "narrow lines can fall between them. Lower resample.step or apodization.half_width.",
          step, resolution);
    }
    if (const int reach = interpolation_->taps() / 2 - 1; reads_past_crop(reach)) {
      return fmt::format(
          "resample reads bins that crop has removed, so the ends of its grid are inexact. Remove "
          "crop, or make it {:.3g} cm-1 wider than the grid on each side.",
          (reach + 1) * bin_width());
    }
    return interpolator_ == Interpolator::sinc ? warn_of_coarse_bins(input_, zpd, "resample")
                                               : std::nullopt;
  }

 private:
  [[nodiscard]] bool is_wavelength() const { return grid_.unit != "cm-1"; }
  [[nodiscard]] double bin_width() const { return input_.coordinate(1) - input_.coordinate(0); }
  [[nodiscard]] double point(Index j) const {
    return grid_.start + static_cast<double>(j) * grid_.step;
  }
  [[nodiscard]] double wavenumber(Index j) const {
    return is_wavelength() ? (grid_.unit == "um" ? 1e4 : 1e7) / point(j) : point(j);
  }

  /// `reach` counts the bins that a point needs on each side, beyond the two that it lies between.
  [[nodiscard]] bool reads_past_crop(int reach) const {
    const std::vector<double>& positions = interpolation_->positions();
    const auto [low, high] = std::minmax(positions.front(), positions.back());
    return (input_.bins->is_cut_below && low < reach) ||
           (input_.bins->is_cut_above && high > static_cast<double>(input_.length - 1 - reach));
  }

  [[nodiscard]] Index count_points(const Options& options) const {
    const double steps = (options.get<double>("max") - grid_.start) / grid_.step;
    if (steps < 0) options.reject("min", "lies above max. Swap the two.");
    if (steps >= limits::transform_length)
      options.reject("step", fmt::format("gives more than the limit of {} points. Raise it.",
                                         limits::transform_length));
    // Rounding must not cost the point at max.
    return static_cast<Index>(steps + 1e-6) + 1;
  }

  /// The grid may reach a bin past the spectrum's ends, as it does after a crop to the same limits.
  void check_range(const Options& options) const {
    const double low = input_.coordinate(0);
    const double high = input_.coordinate(input_.length - 1);
    const double first = wavenumber(0);
    const double last = wavenumber(count_ - 1);
    if (std::min(first, last) >= low - bin_width() && std::max(first, last) <= high + bin_width() &&
        (!is_wavelength() || grid_.start > 0)) {
      return;
    }
    options.reject(
        fmt::format("asks for {:g} to {:g} cm-1, and the spectrum runs from {:g} to {:g}. Check "
                    "min, max and unit.",
                    first, last, low, high));
  }

  Signal input_;
  EvenGrid grid_;
  Interpolator interpolator_;
  Index count_;
  std::shared_ptr<const Interpolation> interpolation_;
};

}  // namespace

template <>
StageType describe_stage<stage::Resample>() {
  return {.name = "resample",
          .summary = "Interpolates the spectrum onto an even grid of wavenumber or wavelength",
          .options = {{.name = "min",
                       .type = OptionType::real,
                       .help = "the first point of the grid",
                       .field = field<&stage::Resample::min>},
                      {.name = "max",
                       .type = OptionType::real,
                       .help = "where the grid ends",
                       .field = field<&stage::Resample::max>},
                      {.name = "step",
                       .type = OptionType::positive_real,
                       .help = "the distance between its points",
                       .field = field<&stage::Resample::step>},
                      {.name = "unit",
                       .type = OptionType::choice,
                       .help = "of those three; a wavelength is that in vacuum",
                       .fallback = "cm-1",
                       .choices = {"cm-1", "um", "nm"},
                       .field = field<&stage::Resample::unit>},
                      {.name = "method",
                       .type = OptionType::choice,
                       .help = "sinc keeps the shape of lines and reads 32 bins; linear reads two",
                       .fallback = "sinc",
                       .choices = {"sinc", "linear"},
                       .field = field<&stage::Resample::method>},
                      {.name = "per_wavelength",
                       .type = OptionType::boolean,
                       .help = "converts values per cm-1 into values per unit of wavelength",
                       .fallback = "false",
                       .field = field<&stage::Resample::per_wavelength>}},
          .follows = {"fft", "crop", "calibration"},
          .needs = {"fft"},
          .at_most_once = true,
          .make = make_stage<Resample>};
}

}  // namespace centerburst
