// Sample c of ground line g is column c of frame g + c / v for v > 0, and of frame
// g + (N - 1 - c) / |v| for v < 0. On an uneven path it is column c at the first moment when the
// ground has travelled g |v| columns further than that distance from the detector's entry.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "stages/motion.hpp"

namespace centerburst {
namespace {

/// Keeps the number of lines within a small multiple of the frames.
constexpr double most_lines_per_frame = 16;

Flight::Detector describe_detector(const Signal& signal, const StageContext& context) {
  return {signal.pixels, *signal.frame_axis, std::nullopt, signal.length,
          context.input().is_deskewed};
}

/// Two for each frame, counted from the first frame's.
std::vector<double> given_offsets(const Options& source, Index frames, StageContext& context) {
  const std::vector<double> values = read_offsets(
      source, {{frames, 2}, {frames}},
      "for each frame, the columns and, if need be, the rows by which the scene has moved",
      context);
  const Index width = std::ssize(values) / frames;
  std::vector<double> offsets(2 * frames);
  for (Index i = 0; i < std::ssize(values); ++i)
    offsets[i / width * 2 + i % width] = values[i] - values[i % width];
  return offsets;
}

Flight uneven_flight(const Options& scan, bool follows_swath, Signal& signal,
                     StageContext& context) {
  Flight::Detector detector = describe_detector(signal, context);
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
          ? std::make_shared<const Motion>(Motion{given_offsets(*source, frames, context)})
          : context.measured_motion({.is_scan = true, .remedy = "instrument.scan.offsets"});
  const auto steps = static_cast<double>(frames - 1);
  // Until the path is measured, one line stands for all.
  if (!signal.motion)
    return {describe_detector(signal, context), static_cast<double>(signal.length - 1) / steps};

  const double mean_speed = signal.motion->offsets.end()[-2] / steps;
  if (std::abs(mean_speed) * steps < 1) {
    fail(ErrorKind::input,
         "{}: the scene ends {:.2g} columns from where it began, so no ground crosses the "
         "detector. Check input.opd_axis, and that any offsets count from the first frame.",
         scan.place(), mean_speed * steps);
  }
  const double speed = scan.find<double>("columns_per_frame").value_or(mean_speed);
  if (speed / mean_speed < 1 / most_lines_per_frame) {
    scan.reject("columns_per_frame",
                fmt::format("is {:g}, but the offsets move by {:g} columns a frame. Give a number "
                            "near that, or auto.",
                            speed, mean_speed));
  }
  return {detector, speed, signal.motion->offsets, follows_swath};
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
  if (!is_even) context.reserve(frames * 10 * size_of<double>);
  Flight flight = is_even ? Flight(describe_detector(signal, context), *speed)
                          : uneven_flight(scan, options.get<bool>("follow_swath"), signal, context);
  if (flight.lines > 0) return flight;
  fail(ErrorKind::input,
       "{}: the ground needs {:.0f} frames to cross {} columns at {:g} a frame, and the input has "
       "{}. Check instrument.scan and input.opd_axis.",
       scan.place(), std::ceil(static_cast<double>(signal.length - 1) / flight.spacing) + 1,
       signal.length, flight.spacing, frames);
}

struct Route {
  Flight flight;
  std::shared_ptr<const Motion> motion;
  /// For each frame, the most that the ground has travelled so far.
  std::vector<double> reached;
};

class Assemble final : public Stage {
 public:
  Assemble(const Options& options, Signal& signal, StageContext& context)
      : samples_(signal.length), parts_(signal.parts()) {
    if (!signal.frame_axis) options.reject("needs instrument.scan. Add that, or remove it.");
    // Every line of an unchanging frame is that frame.
    if (context.is_on_source() && signal.pixels[*signal.frame_axis] == 1) return;
    route_ = context.once([&] {
      Route route{plan_flight(options, signal, context), signal.motion, {}};
      std::partial_sum(route.flight.travelled.begin(), route.flight.travelled.end(),
                       std::back_inserter(route.reached), std::ranges::max);
      return route;
    });
    signal.motion = route_->motion;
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
    const Index line = position[detector.frame_axis];
    const double base = flight_->follows_swath && detector.row_axis
                            ? flight_->drift[first_frame_at(distance(line, 0))]
                            : 0;
    Shape place = position;
    return pixel_from_readings(upstream, position, samples_, parts_, [&](Index column) {
      const auto [before, share] =
          moment(line, flight_->is_reversed ? samples_ - 1 - column : column);
      return interpolate_readings(before, share, [&](Index frame) {
        place[detector.frame_axis] = frame;
        if (!detector.row_axis) return read_one(upstream, place, column);
        const Index axis = *detector.row_axis;
        return interpolate_on_detector(
            static_cast<double>(position[axis]) + (flight_->drift[frame] - base),
            detector.pixels[axis], [&](Index row) {
              place[axis] = row;
              return read_one(upstream, place, column);
            });
      });
    });
  }

  void lower(std::vector<Op>& ops) const override {
    if (flight_) ops.emplace_back(op::Assemble(*flight_));
  }

  [[nodiscard]] Index reference_bytes() const override { return 2 * samples_ * size_of<double>; }

  [[nodiscard]] std::optional<std::string> warning(Index /*zpd*/) const override {
    if (!flight_ || !flight_->detector.row_axis || flight_->follows_swath) return {};
    const auto [least, most] = std::ranges::minmax(flight_->drift);
    const Index rows = flight_->detector.pixels[*flight_->detector.row_axis];
    if (4 * (most - least) < static_cast<double>(rows)) return {};
    return fmt::format(
        "the scene drifts across {:.1f} of the {} rows, and ground that leaves the detector is "
        "NaN. Set assemble.follow_swath to keep what the detector saw.",
        most - least, rows);
  }

 private:
  /// How far the ground has travelled when a line is so many columns past the entry.
  [[nodiscard]] double distance(Index line, Index columns) const {
    return std::min(static_cast<double>(line) * flight_->spacing + static_cast<double>(columns),
                    flight_->furthest);
  }

  [[nodiscard]] Index first_frame_at(double distance) const {
    return std::ranges::lower_bound(route_->reached, distance - Flight::snap) -
           route_->reached.begin();
  }

  /// When that is: a frame, and the share of the way to the next.
  [[nodiscard]] std::pair<Index, double> moment(Index line, Index columns) const {
    if (flight_->is_even()) {
      double frames = static_cast<double>(columns) / flight_->spacing;
      if (std::abs(frames - std::round(frames)) <= Flight::snap) frames = std::round(frames);
      return {line + (flight_->detector.is_deskewed ? 0 : static_cast<Index>(frames)),
              frames - std::floor(frames)};
    }
    const double due = distance(line, columns);
    const Index after = first_frame_at(due);
    const std::vector<double>& travelled = flight_->travelled;
    if (travelled[after] <= due + Flight::snap) return {after, 0};
    return {after - 1, (due - travelled[after - 1]) / (travelled[after] - travelled[after - 1])};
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
                       .field = field<&stage::Assemble::follow_swath>}},
          .follows = {"dark", "flat_field"},
          .follows_motion = true,
          .at_most_once = true,
          .make = make_stage<Assemble>};
}

}  // namespace centerburst
