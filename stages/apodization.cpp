// x <- x w(|t| / half_width)

#include "stages/reference_pixel.hpp"
#include "stages/windows.hpp"

namespace centerburst {
namespace {

class Apodization final : public PixelStage {
 public:
  Apodization(const Options& options, Signal& signal)
      : samples_(signal.length),
        window_(read_window(options)),
        is_idle_(signal.is_phase_segment),
        follows_slips_(signal.follows_slips) {
    if (window_.half_width != Window::long_wing) {
      signal.window_half_width =
          std::min(window_.half_width, signal.window_half_width.value_or(window_.half_width));
    }
  }

  void apply(ReferencePixel& pixel) const override {
    if (is_idle_) return;
    const Index half_width = window_.half_width == Window::long_wing
                                 ? Wings(samples_, pixel.zpd).long_wing
                                 : window_.half_width;
    if (follows_slips_ && pixel.slip() != 0)
      return apply_slipped_window(window_, half_width, pixel.zpd, pixel.slip(), pixel.x);
    apply_window(window_, half_width, pixel.zpd, pixel.x);
  }

  void lower(std::vector<Op>& ops) const override {
    if (!is_idle_) ops.emplace_back(op::Weigh{op::Weigh::Kind::window, window_, {follows_slips_}});
  }

  [[nodiscard]] Index reference_bytes() const override { return 0; }

 private:
  Index samples_;
  Window window_;
  bool is_idle_;
  bool follows_slips_;
};

}  // namespace

template <>
StageType describe_stage<stage::Apodization>() {
  return {.name = "apodization",
          .summary =
              "Multiplies by a window centred on the ZPD, trading resolution for lower "
              "side lobes",
          .options = {window_option(field<&stage::Apodization::window>),
                      {.name = "half_width",
                       .type = OptionType::integer,
                       .help = "samples from the ZPD to the window's end; auto is the long wing",
                       .fallback = OptionSpec::automatic,
                       .min = 1,
                       .field = field<&stage::Apodization::half_width>,
                       .counts_samples = true},
                      edge_taper_option(field<&stage::Apodization::edge_taper>)},
          .precedes = {"fft"},
          .needs_zpd = true,
          .make = make_stage<Apodization>};
}

}  // namespace centerburst
