// The half of a phase correction that acts on the interferogram. `fft` does the rest.

#include <fmt/core.h>

#include "stages/reference_pixel.hpp"
#include "stages/registry.hpp"
#include "stages/windows.hpp"

namespace centerburst {
namespace {

class PhaseCorrection final : public Stage {
 public:
  PhaseCorrection(const Options& options, Signal& signal)
      : samples_(signal.length),
        method_(options.get<std::string>("method") == "mertz" ? PhaseMethod::mertz
                                                              : PhaseMethod::magnitude),
        window_(read_window(options)),
        smooth_ramp_(options.get<std::string>("ramp") == "smooth") {
    signal.phase_method = method_;
  }

  void apply(ReferencePixel& pixel) const override {
    if (method_ == PhaseMethod::magnitude) return;
    const Wings wings(samples_, pixel.zpd);
    const auto short_wing = static_cast<double>(wings.short_wing);
    const Eigen::ArrayXd t = pixel.offsets();

    // p = x w(|t| / min(half_width, S)), and 0 beyond the short wing S.
    pixel.phase_segment =
        pixel.x * evaluate_window(window_, t, std::min(window_.half_width, wings.short_wing)) *
        (t.abs() <= short_wing).cast<double>();

    // The ramp keeps the part that was measured on both sides from counting twice.
    const double width = std::min(short_wing, static_cast<double>(wings.long_wing) - short_wing);
    Eigen::ArrayXd q = ((t.abs() - short_wing + width) / std::max(width, 1.0)).max(0.0).min(1.0);
    if (smooth_ramp_) q = 2.5 * q.cube() - 1.5 * q.cube() * q.square();
    pixel.x *= 1 + wings.side * t.sign() * q;
  }

  void lower(std::vector<Op>& ops) const override {
    if (method_ == PhaseMethod::magnitude) return;
    ops.emplace_back(op::TakePhaseSegment{window_});
    ops.emplace_back(op::Ramp{smooth_ramp_});
  }

  [[nodiscard]] Index reference_bytes() const override { return 3 * samples_ * size_of<double>; }

  [[nodiscard]] std::optional<std::string> warning(Index zpd) const override {
    const Wings wings(samples_, zpd);
    if (method_ != PhaseMethod::magnitude || 2 * wings.short_wing >= wings.long_wing) return {};
    return fmt::format(
        "the scan is single-sided (wings of {} and {} samples), so its magnitude "
        "spectrum distorts lines. Use phase_correction with method: mertz.",
        wings.short_wing, wings.long_wing);
  }

 private:
  Index samples_;
  PhaseMethod method_;
  Window window_;
  bool smooth_ramp_;
};

}  // namespace

StageType phase_correction_stage() {
  return {.name = "phase_correction",
          .summary = "Makes the spectrum real, by Mertz's method or as a magnitude",
          .options = {{.name = "method",
                       .type = OptionType::choice,
                       .help = "magnitude suits double-sided scans only, and ignores the other "
                               "options",
                       .fallback = "mertz",
                       .choices = {"mertz", "magnitude"}},
                      window_option(),
                      {.name = "half_width",
                       .type = OptionType::integer,
                       .help = "samples on each side of the ZPD from which the phase is taken, as "
                               "far as the short wing reaches",
                       .fallback = "128",
                       .min = 1},
                      edge_taper_option(),
                      {.name = "ramp",
                       .type = OptionType::choice,
                       .help = "smooth forgives a ZPD between two samples; linear is the classic",
                       .fallback = "smooth",
                       .choices = {"smooth", "linear"}}},
          .precedes = {"fft"},
          .needs = {"fft"},
          .needs_zpd = true,
          .at_most_once = true,
          .make = make_stage<PhaseCorrection>};
}

}  // namespace centerburst
