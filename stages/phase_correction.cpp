// Before the transform, Mertz's method sets the phase segment aside and applies a ramp. After it,
// each bin X becomes Re(X conj P) / |P|, P being the segment's bin. A coarse phase takes only
// some of those bins, and interpolates their angle.

#include <fmt/core.h>

#include "core/limits.hpp"
#include "stages/path_options.hpp"
#include "stages/reference_phase.hpp"
#include "stages/reference_pixel.hpp"
#include "stages/windows.hpp"
#include "stages/zpd.hpp"

namespace centerburst {
namespace {

/// Below this fraction of its peak, |P| is too weak for float32 to tell its phase.
constexpr double undetermined_phase = 1e-3;

enum class PhaseMethod { mertz, mertz_signed, stored, magnitude };

PhaseMethod read_method(const Options& options) {
  const auto name = options.get<std::string>("method");
  if (name == "stored") return PhaseMethod::stored;
  if (options.find_source("reference") != nullptr) {
    options.reject("reference", "belongs to method: stored. Set that method or remove it.");
  }
  return name == "mertz"       ? PhaseMethod::mertz
         : name == "magnitude" ? PhaseMethod::magnitude
                               : PhaseMethod::mertz_signed;
}

/// The bins from one node of the coarse phase to the next, and 1 if each has its own phase.
Index read_phase_stride(const Options& options, const Signal& spectrum,
                        const StageContext& context) {
  const auto length = options.find<Index>("length");
  const Index whole = spectrum.bins->transform_length;
  if (!length || *length % whole == 0 || read_method(options) == PhaseMethod::magnitude) return 1;
  if (context.input().format.is_complex)
    options.reject("length", "is for real samples, and these are complex. Remove it.");
  if (*length % 2 != 0 || whole % *length != 0) {
    options.reject("length", fmt::format("must be even and divide the {} points of fft, and {} "
                                         "does not. Change one of the two, or remove this one.",
                                         whole, *length));
  }
  return whole / *length;
}

class PhaseCorrection final : public PixelStage {
 public:
  PhaseCorrection(const Options& options, Signal& signal, const StageContext& context)
      : input_(signal),
        is_zpd_given_(is_zpd_given(context)),
        has_laser_signal_(context.instrument().find_source("laser_signal") != nullptr),
        method_(read_method(options)),
        window_(read_window(options)),
        ramp_(read_ramp(options, options.find<Index>("ramp_half_width"))) {
    if (!ramp_ && options.find<Index>("ramp_half_width"))
      options.reject("ramp_half_width", "needs a ramp, and ramp is none. Remove one of the two.");
    if (const Options& zpd = *context.find_stage("zpd");
        method_ == PhaseMethod::mertz_signed && zpd.find<Index>("backward_offset").value_or(0) != 0)
      zpd.reject("backward_offset",
                 "moves the ZPD off the peak, from which mertz_signed takes its sign. Remove it.");
    if (context.product() == Product::phase || context.product() == Product::phase_segment) {
      // A magnitude takes its phase from the whole interferogram.
      signal.is_phase_segment = gives_segment_ = method_ != PhaseMethod::magnitude;
    }
  }

  void apply(ReferencePixel& pixel) const override {
    if (method_ == PhaseMethod::magnitude) return;
    if (gives_segment_) {
      const Values segment = phase_segment(pixel);
      pixel.x.setZero();
      pixel.x.middleRows(pixel.zpd - segment.rows() / 2, segment.rows()) = segment;
      return;
    }
    if (method_ != PhaseMethod::stored) pixel.phase_segment = phase_segment(pixel);
    if (ramp_) apply_ramp(*ramp_, pixel);
  }

  void lower(std::vector<Op>& ops) const override {
    if (method_ == PhaseMethod::magnitude) return;
    if (gives_segment_) {
      ops.emplace_back(op::Weigh{op::Weigh::Kind::short_window, window_});
      return;
    }
    if (method_ != PhaseMethod::stored)
      ops.emplace_back(op::Weigh{op::Weigh::Kind::phase_segment, window_});
    if (ramp_) ops.emplace_back(*ramp_);
  }

  [[nodiscard]] Index reference_bytes() const override {
    // The chain counts the segment.
    return 0;
  }

  [[nodiscard]] std::optional<std::string> warning(Index zpd) const override {
    if (method_ == PhaseMethod::stored && has_laser_signal_) {
      return "a stored phase needs the ZPDs of the input and of phase_correction.reference on the "
             "same fringe, and a laser signal does not tell which that is. Where they differ, "
             "bands are wrong or change sign. Take method: mertz if the bursts are strong enough.";
    }
    if (method_ == PhaseMethod::stored && !is_zpd_given_) {
      return "the input and phase_correction.reference each find their own ZPD. Where the two lie "
             "on different fringes, bands change sign. Give the reference as zpd.from too, or set "
             "zpd.index.";
    }
    if (method_ == PhaseMethod::mertz_signed && !is_zpd_given_) {
      return "mertz_signed needs the true ZPD, and with bands of both signs the largest sample can "
             "lie beside it. Unless one sign dominates, set zpd.index or zpd.from.";
    }
    const Wings wings(input_.length, zpd);
    if (method_ != PhaseMethod::magnitude || 2 * wings.short_wing >= wings.long_wing) return {};
    return fmt::format(
        "the scan is single-sided (wings of {} and {} samples), so its magnitude "
        "spectrum distorts lines. Use phase_correction with method: mertz.",
        wings.short_wing, wings.long_wing);
  }

 private:
  /// p = x w(|t| / min(half_width, S)), as far as that reaches. S is the short wing.
  [[nodiscard]] Values phase_segment(const ReferencePixel& pixel) const {
    const Index reach = std::min(window_.half_width, Wings(input_.length, pixel.zpd).short_wing);
    Values segment = pixel.x.middleRows(pixel.zpd - reach, 2 * reach + 1);
    apply_window(window_, reach, reach, segment);
    return segment;
  }

  Signal input_;
  bool is_zpd_given_;
  bool has_laser_signal_;
  PhaseMethod method_;
  Window window_;
  std::optional<op::Weigh> ramp_;
  bool gives_segment_ = false;
};

/// Makes the transform's bins real.
class PhaseRemoval final : public PixelStage {
 public:
  PhaseRemoval(const Options& options, Signal& signal, StageContext& context)
      : input_(signal),
        method_(read_method(options)),
        stride_(read_phase_stride(options, signal, context)),
        lacks_ramp_(method_ != PhaseMethod::magnitude && !read_ramp(options)) {
    if (method_ == PhaseMethod::stored)
      stored_phase_ = context.restored(options.source("reference"), Product::phase_segment);
    signal.is_complex = false;
  }

  void apply(ReferencePixel& pixel) const override {
    if (method_ == PhaseMethod::magnitude) {
      pixel.x.col(0) = (pixel.x.col(0).square() + pixel.x.col(1).square()).sqrt();
    } else if (method_ == PhaseMethod::stored) {
      project(pixel.x, as_complex(pixel.table(stored_phase_)));
    } else {
      finish_mertz(pixel);
    }
    pixel.x.conservativeResize(Eigen::NoChange, 1);
  }

  void lower(std::vector<Op>& ops) const override {
    if (method_ == PhaseMethod::stored) {
      ops.emplace_back(op::ProjectOnTable{{stored_phase_}});
    } else {
      ops.emplace_back(op::MakeReal{method_ == PhaseMethod::magnitude ? BinValue::magnitude
                                    : method_ == PhaseMethod::mertz   ? BinValue::projection
                                                                      : BinValue::signed_projection,
                                    stride_});
    }
  }

  [[nodiscard]] Index reference_bytes() const override {
    return 4 * input_.length * size_of<double>;
  }

  [[nodiscard]] std::optional<std::string> warning(Index zpd) const override {
    return lacks_ramp_ ? missing_ramp_warning(input_, zpd) : std::nullopt;
  }

 private:
  /// Re X <- Re(X conj P) / |P|, unless P = 0.
  static void project(Values& x, const Eigen::ArrayXcd& phase) {
    for (Index bin = 0; bin < x.rows(); ++bin) {
      const double strength = std::sqrt(std::norm(phase[bin]));
      if (strength != 0)
        x(bin, 0) = (x(bin, 0) * phase[bin].real() + x(bin, 1) * phase[bin].imag()) / strength;
    }
  }

  void finish_mertz(ReferencePixel& pixel) const {
    const Eigen::ArrayXcd phase = interpolate_phase(std::move(pixel.phase_spectrum), stride_);
    const Values segment = std::move(pixel.phase_segment);
    project(pixel.x, phase);
    const double weakest = undetermined_phase * std::sqrt(phase.abs2().maxCoeff());
    const auto leave_out = [&](const auto& is_undetermined) {
      if (pixel.is_usable())
        pixel.sensitivity =
            is_undetermined.select(std::numeric_limits<double>::infinity(), pixel.sensitivity);
    };
    if (method_ == PhaseMethod::mertz) return leave_out(phase.abs2() <= weakest * weakest);

    const std::complex<double> centre = as_complex(segment.row(segment.rows() / 2))[0];
    const Eigen::ArrayXd in_phase = (phase * std::conj(centre)).real();
    pixel.x.col(0) = (in_phase < 0).select(-pixel.x.col(0), pixel.x.col(0));
    const double scale = std::abs(centre) > pixel.rounding ? 1 / std::abs(centre) : 0;
    leave_out(in_phase.abs() * scale <= weakest);
  }

  Signal input_;
  PhaseMethod method_;
  Index stride_;
  bool lacks_ramp_;
  TableSlot stored_phase_ = no_table;
};

/// Takes the place of PhaseRemoval where the phase is the result: P for a stored phase, and its
/// angle for `write_phase`.
class PhaseResult final : public PixelStage {
 public:
  PhaseResult(const Options& options, Signal& signal, const StageContext& context)
      : bins_(signal.length),
        stride_(read_phase_stride(options, signal, context)),
        gives_angle_(context.product() == Product::phase) {
    if (!gives_angle_) return;
    signal.is_complex = false;
    signal.quantity = "phase";
    signal.units = "rad";
    signal.is_density = false;
  }

  void apply(ReferencePixel& pixel) const override {
    const Eigen::ArrayXcd spectrum = interpolate_phase(as_complex(pixel.x), stride_);
    pixel.x = gives_angle_ ? Values(spectrum.arg()) : from_complex(spectrum);
    if (gives_angle_ && pixel.is_usable()) pixel.sensitivity /= spectrum.abs();
  }

  void lower(std::vector<Op>& ops) const override {
    if (stride_ > 1) ops.emplace_back(op::InterpolatePhase{static_cast<int>(stride_)});
    if (gives_angle_) ops.emplace_back(op::Angle{});
  }

  [[nodiscard]] Index reference_bytes() const override { return 5 * bins_ * size_of<double>; }

 private:
  Index bins_;
  Index stride_;
  bool gives_angle_;
};

std::unique_ptr<Stage> finish_phase(const Options& options, Signal& signal, StageContext& context) {
  // The transform has left P itself.
  if (context.product() == Product::phase_segment &&
      read_phase_stride(options, signal, context) == 1)
    return nullptr;
  if (context.product() == Product::phase_segment || context.product() == Product::phase)
    return std::make_unique<PhaseResult>(options, signal, context);
  return std::make_unique<PhaseRemoval>(options, signal, context);
}

}  // namespace

template <>
StageType describe_stage<stage::PhaseCorrection>() {
  return {
      .name = "phase_correction",
      .summary = "Makes the spectrum real",
      .options =
          {{.name = "method",
            .type = OptionType::choice,
            .help = "mertz_signed keeps negative bands negative; stored takes the phase from the "
                    "reference; magnitude suits double-sided scans only, and has no window or ramp",
            .fallback = "mertz",
            .choices = {"mertz", "mertz_signed", "stored", "magnitude"},
            .field = field<&stage::PhaseCorrection::method>},
           interferograms_option<&stage::PhaseCorrection::reference,
                                 &stage::PhaseCorrection::reference_paths>(
               "reference", "the interferograms whose phase the method stored applies"),
           window_option(field<&stage::PhaseCorrection::window>),
           {.name = "half_width",
            .type = OptionType::integer,
            .help = "samples on each side of the ZPD from which the phase is taken, as far as the "
                    "short wing reaches",
            .fallback = "128",
            .min = 1,
            .field = field<&stage::PhaseCorrection::half_width>,
            .counts_samples = true},
           edge_taper_option(field<&stage::PhaseCorrection::edge_taper>),
           ramp_option(field<&stage::PhaseCorrection::ramp>),
           {.name = "write_phase",
            .type = OptionType::boolean,
            .help = "adds /phase to the output",
            .fallback = "false",
            .field = field<&stage::PhaseCorrection::write_phase>},
           {.name = "ramp_half_width",
            .type = OptionType::integer,
            .help = "samples on each side of the ZPD over which the ramp rises, up to the short "
                    "wing; without it, the ramp ends with that wing",
            .min = 1,
            .field = field<&stage::PhaseCorrection::ramp_half_width>,
            .counts_samples = true},
           {.name = "length",
            .type = OptionType::integer,
            .help = "for a coarse phase, the points of its own transform, between whose bins the "
                    "angle is linear; a divisor or a multiple of those of fft",
            .min = 2,
            .max = limits::transform_length,
            .field = field<&stage::PhaseCorrection::length>}},
      .precedes = {"fft"},
      .needs = {"fft"},
      .needs_zpd = true,
      .at_most_once = true,
      .make = make_stage<PhaseCorrection>,
      .make_after_fft = finish_phase};
}

}  // namespace centerburst
