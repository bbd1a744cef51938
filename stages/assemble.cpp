// Sample c of ground line g is column c of frame g + c / v for v > 0, and of frame
// g + (N - 1 - c) / |v| for v < 0. On an uneven path it is column c at the first moment when the
// ground has travelled g |v| columns further than that distance from the detector's entry.
// docs/motion.md has the formulas for ground that turns.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "core/error.hpp"
#include "stages/motion.hpp"
#include "stages/reference_motion.hpp"
#include "stages/reference_track.hpp"
#include "stages/warnings.hpp"

namespace centerburst {
namespace {

constexpr const char* measured_speed_advice =
    ". If the ground moved faster, it has too little detail to be measured: give columns_per_frame "
    "or offsets";

/// Keeps the number of lines within a small multiple of the frames.
constexpr double most_lines_per_frame = 16;
/// In radians. The lines are those of the first frame, and mean little after a wider turn.
constexpr double largest_rotation = 0.5;
/// In columns a frame: 1, and what a measured speed may be off by.
constexpr double fastest_safe_speed = 1.05;

Flight::Detector describe_detector(const Signal& signal, const StageContext& context) {
  return {signal.pixels, *signal.frame_axis, std::nullopt, signal.length,
          context.input().is_deskewed};
}

/// Counted from the first frame, and along its axes.
Motion given_motion(const Options& source, Index frames, StageContext& context) {
  const std::vector<double> values =
      read_offsets(source, {{frames, 2}, {frames, 3}, {frames}},
                   "for each frame, the columns and, if need be, the rows by which the scene has "
                   "moved, and then its rotation",
                   context);
  const Index width = std::ssize(values) / frames;
  const auto change = [&](Index frame, Index which) {
    return which < width ? values[frame * width + which] - values[which] : 0;
  };
  const std::complex<double> first_turn = std::polar(1.0, width > 2 ? values[2] : 0);
  Motion motion;
  for (Index frame = 0; frame < frames; ++frame) {
    const std::complex<double> offset =
        first_turn * std::complex(change(frame, 0), change(frame, 1));
    motion.offsets.insert(motion.offsets.end(), {offset.real(), offset.imag()});
    motion.rotations.push_back(std::remainder(change(frame, 2), 2 * std::numbers::pi));
  }
  if (std::ranges::count(motion.rotations, 0.0) == frames) motion.rotations = {};
  return motion;
}

void check_rotations(const Options& scan, const Motion& motion, bool has_rows) {
  if (motion.rotations.empty()) return;
  if (!has_rows) {
    fail(ErrorKind::input,
         "{}: the offsets have rotations, and the frames have no rows. Leave out the third value.",
         scan.place());
  }
  const auto wide = std::ranges::find_if(
      motion.rotations, [](double angle) { return std::abs(angle) > largest_rotation; });
  if (wide == motion.rotations.end()) return;
  fail(
      ErrorKind::input,
      "{}: the scene has turned by {:.3g} radians in frame {}, and the limit is {}. Give rotations "
      "in radians, and restore each straight leg of a flight by itself.",
      scan.place(), *wide, wide - motion.rotations.begin(), largest_rotation);
}

Flight uneven_flight(const Options& scan, const Options& options, Signal& signal,
                     StageContext& context) {
  Flight::Detector detector = describe_detector(signal, context);
  const InterpolationKind kind = read_interpolation(options);
  if (signal.pixels.size() > 2 || signal.sweep_axis) {
    scan.reject(
        "follows an uneven path only through frames of rows and columns, and the input has "
        "further axes. Give columns_per_frame as a number, or store each pass by itself.");
  }
  if (signal.pixels.size() == 2) detector.row_axis = 1 - detector.frame_axis;
  const Index frames = signal.pixels[detector.frame_axis];
  const Options* source = scan.find_source("offsets");
  signal.motion =
      source != nullptr
          ? std::make_shared<const Motion>(given_motion(*source, frames, context))
          : context.measured_motion({.is_scan = true,
                                     .remedy = "instrument.scan.offsets",
                                     .tries_key_frames = kind == InterpolationKind::linear});
  const auto steps = static_cast<double>(frames - 1);
  // Until the path is measured, one line stands for all.
  if (!signal.motion)
    return {describe_detector(signal, context), static_cast<double>(signal.length - 1) / steps,
            kind};
  check_rotations(scan, *signal.motion, detector.row_axis.has_value());

  const double mean_speed = signal.motion->offsets.end()[-2] / steps;
  if (std::abs(mean_speed) * steps < 1) {
    fail(ErrorKind::input,
         "{}: the scene ends {:.2g} columns from where it began, so no ground crosses the "
         "detector. Check input.opd_axis{}.",
         scan.place(), mean_speed * steps,
         scan.find_source("offsets") != nullptr
             ? ", and that the offsets count from the first frame"
             : measured_speed_advice);
  }
  const double speed = scan.find<double>("columns_per_frame").value_or(mean_speed);
  if (speed / mean_speed < 1 / most_lines_per_frame) {
    scan.reject("columns_per_frame",
                fmt::format("is {:g}, but the offsets move by {:g} columns a frame. Give a number "
                            "near that, or auto.",
                            speed, mean_speed));
  }
  return {detector, speed, kind, *signal.motion, options.get<bool>("follow_swath")};
}

Flight plan_flight(const Options& options, Signal& signal, StageContext& context) {
  const Options& scan = context.instrument().source("scan");
  const auto speed = scan.find<double>("columns_per_frame");
  if (speed && !std::isnormal(*speed))
    scan.reject("columns_per_frame",
                "is 0, so no ground would cross the detector. Give the speed.");
  const Index frames = signal.pixels[*signal.frame_axis];
  if (frames < 2 || frames > std::numeric_limits<std::int32_t>::max()) {
    fail(ErrorKind::input,
         "{}: the input has {} frames, and the limits are 2 and 2^31 - 1. Check "
         "instrument.scan.frame_axis.",
         scan.place(), frames);
  }
  const bool is_even = speed && scan.find_source("offsets") == nullptr;
  const InterpolationKind kind = read_interpolation(options);
  // Both the route and a chain have the Flight.
  const Index knot_bytes = kind == InterpolationKind::linear ? 0 : 2 * size_of<Knot>;
  if (!is_even) context.reserve(frames * (12 * size_of<double> + knot_bytes));
  Flight flight = is_even ? Flight(describe_detector(signal, context), *speed, kind)
                          : uneven_flight(scan, options, signal, context);
  if (flight.lines > 0) return flight;
  fail(ErrorKind::input,
       "{}: the ground needs {:.0f} frames to cross {} columns at {:g} a frame, and the input has "
       "{}. Check instrument.scan and input.opd_axis{}.",
       scan.place(), std::ceil(static_cast<double>(signal.length - 1) / flight.spacing) + 1,
       signal.length, flight.spacing, frames,
       speed || scan.find_source("offsets") != nullptr ? "" : measured_speed_advice);
}

class Assemble final : public Stage {
 public:
  Assemble(const Options& options, Signal& signal, StageContext& context)
      : samples_(signal.length), parts_(signal.parts()) {
    if (!signal.frame_axis) options.reject("needs instrument.scan. Add that, or remove it.");
    // Every line of an unchanging frame is that frame.
    if (context.is_on_source() && signal.pixels[*signal.frame_axis] == 1) return;
    route_ = context.once([&] {
      Flight flight = plan_flight(options, signal, context);
      return Route(std::move(flight), signal.motion);
    });
    signal.motion = route_->motion;
    signal.route = route_;
    // A source may have fewer pixels along the other axes.
    auto flight = std::make_shared<Flight>(route_->flight);
    flight->detector.pixels = signal.pixels;
    flight_ = flight;
    signal.apply(Gather(flight_));
  }

  [[nodiscard]] ReferencePixel evaluate(const Shape& position,
                                        const Upstream& upstream) const override {
    if (!flight_) return upstream(position);
    const Flight::Detector& detector = flight_->detector;
    const Index frames = detector.pixels[detector.frame_axis];
    const ReferenceTrack track(*route_, position);
    auto in_time = ReferenceAxis::of_frames(flight_->interpolation, frames,
                                            [&](Index frame) { return track.step(frame); });
    auto across = ReferenceAxis::of_detector(
        flight_->interpolation, detector.row_axis ? detector.pixels[*detector.row_axis] : 1);
    ReadingSum sum(upstream, position, {detector.frame_axis, detector.row_axis.value_or(-1)},
                   samples_, parts_);
    for (Index column = 0; column < samples_ && !sum.is_lost(); ++column) {
      const auto moment = track.moment(column);
      const ReadingWeights seen =
          moment ? in_time.between(moment->frame, moment->share) : ReadingWeights{};
      if (!moment) sum.lose();
      for (Index i = 0; i < seen.weights.size(); ++i) {
        const ReadingWeights rows =
            across.on_detector(detector.row_axis ? track.row(column, seen.first + i) : 0);
        if (rows.weights.size() == 0) sum.lose();
        for (Index j = 0; j < rows.weights.size(); ++j)
          sum.add(column, seen.first + i, rows.first + j, seen.weights[i] * rows.weights[j]);
      }
    }
    return sum.finish(
        flight_->line_flags.empty() ? 0 : flight_->line_flags[position[detector.frame_axis]]);
  }

  void lower(std::vector<Op>& ops) const override {
    if (flight_) ops.emplace_back(op::Assemble(*flight_));
  }

  [[nodiscard]] Index reference_bytes() const override {
    return flight_ ? ReadingSum::bytes(samples_, flight_->interpolation) : 0;
  }

  [[nodiscard]] std::optional<std::string> warning(Index /*zpd*/) const override {
    if (!flight_) return {};
    std::vector<std::string> found;
    if (auto warning = warn_of_drift()) found.push_back(std::move(*warning));
    if (auto warning = warn_of_speed()) found.push_back(std::move(*warning));
    if (route_->motion && route_->motion->vague_frame) {
      found.push_back(
          fmt::format("the frames have little detail away from the ZPD, or much noise, first near "
                      "frame {}. The measured path may be off by tenths of a pixel there, and "
                      "edges then leak into the spectra. If you know the motion, give it as "
                      "instrument.scan.columns_per_frame or offsets.",
                      *route_->motion->vague_frame));
    }
    if (!flight_->line_flags.empty()) {
      const auto lines = std::ranges::count(flight_->line_flags, flag::gap);
      found.push_back(describe_gaps(*route_->motion,
                                    fmt::format("{} of {} lines", lines, flight_->lines),
                                    "instrument.scan.offsets"));
    }
    return as_one_warning(found);
  }

 private:
  [[nodiscard]] std::optional<std::string> warn_of_speed() const {
    const double speed =
        flight_->is_even() ? flight_->spacing
                           : flight_->furthest / static_cast<double>(flight_->travelled.size() - 1);
    if (speed <= fastest_safe_speed) return {};
    return fmt::format(
        "the ground moves by {:.3g} columns a frame. Above 1, the frames miss fine detail, and "
        "sharp edges leak into the spectra whatever the interpolation. Raise the frame rate, or "
        "scan more slowly.",
        speed);
  }

  [[nodiscard]] std::optional<std::string> warn_of_drift() const {
    if (!flight_->detector.row_axis || flight_->follows_swath) return {};
    const auto [least, most] = std::ranges::minmax(flight_->drift);
    const Index rows = flight_->detector.pixels[*flight_->detector.row_axis];
    if (4 * (most - least) < static_cast<double>(rows)) return {};
    return fmt::format(
        "the scene drifts across {:.1f} of the {} rows, and ground that leaves the detector is "
        "NaN. Set assemble.follow_swath to keep what the detector saw.",
        most - least, rows);
  }

  Index samples_;
  Index parts_;
  /// Both are null if there is nothing to do.
  std::shared_ptr<const Route> route_;
  std::shared_ptr<const Flight> flight_;
};

}  // namespace

template <>
StageType describe_stage<stage::Assemble>() {
  return {.name = "assemble",
          .summary =
              "Collects each ground point's interferogram from push-broom frames. Implied by "
              "instrument.scan, after the leading dark, flat_field and nonlinearity",
          .options = {{.name = "follow_swath",
                       .type = OptionType::boolean,
                       .help = "gives each line the rows that the detector had when the line "
                               "entered it, in place of those of the first frame",
                       .fallback = "false",
                       .field = field<&stage::Assemble::follow_swath>},
                      interpolation_option(field<&stage::Assemble::interpolation>)},
          .follows = {"dark", "flat_field"},
          .follows_motion = true,
          .at_most_once = true,
          .make = make_stage<Assemble>};
}

}  // namespace centerburst
