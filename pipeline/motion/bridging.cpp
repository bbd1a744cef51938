#include "pipeline/motion/bridging.hpp"

#include "pipeline/checks/median.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

namespace centerburst {
namespace {

using Links = std::vector<std::optional<Link>>;
using Points = std::vector<std::optional<Point>>;

/// The speed beside a gap is the mean over so many frames.
constexpr Index bridge_frames = 48;
/// A rotation is reported if its rms within one crossing moves the frame's corners by so many
/// pixels, and is so many standard errors.
constexpr double least_turn_pixels = 0.025;
constexpr double least_turn_errors = 5;
constexpr Index short_gap_frames = 16;
/// Beside a gap, a frame with this many times the usual standard error is too much covered to
/// count, unless that is under so many pixels.
constexpr double covered_errors = 2.5;
constexpr double least_covered_error = 0.01;
/// Where the standard error of so many frames has this mean in pixels, the path may stray by a
/// tenth.
constexpr Index vague_frames = 16;
constexpr double vague_error = 0.02;

/// A rotation is smoothed over so many frames to each side, but by no more standard errors than
/// this.
constexpr Index turn_smoothing_frames = 16;
constexpr double turn_smoothing_errors = 2;

/// Over dull ground, a chain of links may follow a shore or the detector's own pattern. A chain is
/// believed if it crosses the frame, or has about the speed of the one that goes furthest.
void drop_false_chains(Links& links, Plane size) {
  struct Chain {
    Index links = 0;
    double frames = 0;
    Point way = 0;

    [[nodiscard]] double columns() const { return std::abs(way.real()); }
    [[nodiscard]] Point speed() const { return way / frames; }
  };
  // A chain is kept under the number of its first frame.
  std::vector<Index> first(links.size());
  std::map<Index, Chain> chains;
  for (Index frame = 0; frame < std::ssize(links); ++frame) {
    const std::optional<Link>& link = links[frame];
    first[frame] = link ? first[link->from] : frame;
    if (!link) continue;
    Chain& chain = chains[first[frame]];
    ++chain.links;
    chain.frames += static_cast<double>(frame - link->from);
    chain.way += link->motion.shift;
  }
  std::erase_if(chains,
                [](const auto& entry) { return entry.second.links < Tracker::least_links; });
  Chain furthest;
  for (const auto& [start, chain] : chains) {
    if (chain.columns() >= furthest.columns()) furthest = chain;
  }
  std::erase_if(chains, [&](const auto& entry) {
    return entry.second.columns() < static_cast<double>(size.columns) &&
           std::abs(entry.second.speed() - furthest.speed()) > std::abs(furthest.speed()) / 3;
  });
  for (Index frame = 0; frame < std::ssize(links); ++frame) {
    if (!chains.contains(first[frame])) links[frame].reset();
  }
}

/// A shore or the edge of a cloud steers the frames that have little else, and turns them.
void widen_long_gaps(Links& links) {
  std::vector<double> errors;
  std::vector<bool> is_spanned(links.size());
  for (Index frame = 0; frame < std::ssize(links); ++frame) {
    if (const std::optional<Link>& link = links[frame]) {
      errors.push_back(link->place_error);
      std::fill(is_spanned.begin() + link->from + 1, is_spanned.begin() + frame + 1, true);
    }
  }
  if (errors.empty()) return;
  // Frames that are partly covered may be many.
  const double most = std::max(covered_errors * quantile_of(errors, 0.25), least_covered_error);
  // The first links of a new track, whose mosaic still has fringes, may look better than they are.
  const auto widen = [&](Index frame, Index step) {
    for (Index next = frame; next > 0 && next < std::ssize(links) && links[next] &&
                             std::abs(next - frame) < Tracker::least_links;
         next += step) {
      if (links[next].value_or(Link{}).place_error <= most) continue;
      for (; frame != next + step; frame += step) links[frame].reset();
    }
  };
  for (Index frame = 1; frame < std::ssize(links); ++frame) {
    if (!is_spanned[frame]) widen(frame - 1, -1), widen(frame + 1, 1);
  }
}

std::optional<Index> find_vague_frame(const Links& links) {
  double sum = 0;
  for (Index frame = 0; frame < std::ssize(links); ++frame) {
    sum += links[frame].value_or(Link{}).place_error;
    if (frame >= vague_frames) sum -= links[frame - vague_frames].value_or(Link{}).place_error;
    if (sum > vague_frames * vague_error) return frame;
  }
  return std::nullopt;
}

/// The mean of the first `count` known values, if there are any.
template <class Iterator>
std::optional<Point> mean_of_nearest(Iterator next, Iterator end, Index count) {
  Point sum = 0;
  Index found = 0;
  for (; next != end && found < count; ++next) {
    sum += next->value_or(0);
    found += next->has_value() ? 1 : 0;
  }
  return found > 0 ? std::optional(sum / static_cast<double>(found)) : std::nullopt;
}

/// Fills each gap with a line between the means of `count` values on each side, or with one of
/// these at an end.
std::vector<Point> interpolate_gaps(const Points& values, Index count) {
  std::vector<Point> filled;
  for (auto next = values.begin(); next != values.end();) {
    if (const std::optional<Point>& value = *next) {
      filled.push_back(*value);
      ++next;
      continue;
    }
    const auto end = std::find_if(next, values.end(), [](auto value) { return value.has_value(); });
    const auto before = mean_of_nearest(std::reverse_iterator(next), values.rend(), count);
    const auto after = mean_of_nearest(end, values.end(), count);
    const Point from = before.value_or(after.value_or(0));
    const Point step = (after.value_or(from) - from) / static_cast<double>(end - next + 1);
    for (double steps = 1; next != end; ++next) filled.push_back(from + steps++ * step);
  }
  return filled;
}

/// Each frame's pose relative to the first.
std::vector<Pose> add_up(const Links& links, bool turns) {
  Points speeds(links.size());
  for (Index frame = 0; frame < std::ssize(links); ++frame) {
    if (const std::optional<Link>& link = links[frame]) {
      std::fill(speeds.begin() + link->from + 1, speeds.begin() + frame + 1,
                link->motion.shift / static_cast<double>(frame - link->from));
    }
  }
  const std::vector<Point> steps = interpolate_gaps(speeds, bridge_frames);
  std::vector<Pose> poses(1);
  for (Index frame = 1; frame < std::ssize(links); ++frame) {
    const Link link = links[frame].value_or(Link{frame - 1, {steps[frame]}, 0});
    poses.push_back(Pose{link.motion.shift, turns ? link.motion.angle : 0}.after(poses[link.from]));
  }
  return poses;
}

bool turns_clearly(const Links& links, Plane frame) {
  const std::vector<Pose> poses = add_up(links, true);
  const auto columns = static_cast<double>(frame.columns);
  const double least_angle =
      least_turn_pixels / std::hypot(columns / 2, static_cast<double>(frame.rows) / 2);

  // Crossings, each of which begins in the middle of the one before.
  for (Index first = 0, end = 0; end < std::ssize(poses); first = (first + end + 1) / 2) {
    std::vector<double> angles{poses[first].angle};
    double error = 0;
    double travel = 0;
    for (end = first + 1; end < std::ssize(poses) && std::abs(travel) < columns; ++end) {
      travel += poses[end].after(poses[end - 1].inverse()).shift.real();
      angles.push_back(poses[end].angle);
      error += links[end].value_or(Link{}).angle_error;
    }
    error /= static_cast<double>(angles.size());
    const auto all = Eigen::ArrayXd::Map(angles.data(), std::ssize(angles));
    const double spread = std::sqrt((all - all.mean()).square().mean());
    // Beside a long gap, partly covered frames turn by more than their standard errors tell.
    const Index reach = (end - first) / 2;
    const auto bridged =
        std::count(links.begin() + std::max<Index>(first - reach, 1),
                   links.begin() + std::min(end + reach, std::ssize(links)), std::nullopt);
    if (bridged <= short_gap_frames && spread > std::max(least_angle, least_turn_errors * error))
      return true;
  }
  return false;
}

/// Each angle moves towards the straight line through its neighbours. Fast turns survive, as they
/// exceed the noise.
std::vector<double> smooth_angles(const std::vector<Pose>& poses, const Links& links) {
  std::vector<double> angles;
  for (Index frame = 0; frame < std::ssize(poses); ++frame) {
    const Index first = std::max<Index>(frame - turn_smoothing_frames, 0);
    const Index count = std::min(frame + turn_smoothing_frames + 1, std::ssize(poses)) - first;
    const Eigen::ArrayXd near =
        Eigen::ArrayXd::NullaryExpr(count, [&](Index i) { return poses[first + i].angle; });
    const Eigen::ArrayXd times = Eigen::ArrayXd::LinSpaced(count, -1, 1);
    const double line =
        near.mean() + times[frame - first] * (times * near).sum() / times.square().sum();
    const double most = turn_smoothing_errors * links[frame].value_or(Link{}).angle_error;
    angles.push_back(std::clamp(line, poses[frame].angle - most, poses[frame].angle + most));
  }
  return angles;
}

/// Empty if every value is known.
template <class Value>
std::vector<bool> unknown_among(const std::vector<std::optional<Value>>& values) {
  std::vector<bool> is_unknown;
  is_unknown.reserve(values.size());
  for (const auto& value : values) is_unknown.push_back(!value);
  return std::count(is_unknown.begin(), is_unknown.end(), true) > 0 ? is_unknown
                                                                    : std::vector<bool>();
}

}  // namespace

std::optional<Motion> bridge_scan(Links links, Plane frame) {
  drop_false_chains(links, frame);
  widen_long_gaps(links);
  if (std::ranges::none_of(links, &std::optional<Link>::has_value)) return std::nullopt;
  const bool turns = turns_clearly(links, frame);
  const std::vector<Pose> poses = add_up(links, turns);
  // The first frame needs no link, if the second has one.
  links[0] = links[1];
  const std::vector<double> angles =
      turns ? smooth_angles(poses, links) : std::vector<double>(poses.size());
  Motion motion;
  for (std::size_t i = 0; i < poses.size(); ++i) {
    // Motion shifts along the first frame's axes, and then turns.
    const Point offset = Pose{0, angles[0] - poses[i].angle}(poses[i].shift);
    motion.offsets.insert(motion.offsets.end(), {offset.real(), offset.imag()});
    if (turns) motion.rotations.push_back(angles[i] - angles[0]);
  }
  motion.is_bridged = unknown_among(links);
  motion.vague_frame = find_vague_frame(links);
  return motion;
}

std::optional<Motion> bridge_jitter(const Points& places) {
  if (std::ranges::none_of(places, &std::optional<Point>::has_value)) return std::nullopt;
  const std::vector<Point> filled = interpolate_gaps(places, 1);
  Motion motion{.offsets = {}, .is_bridged = unknown_among(places)};
  for (const Point place : filled) {
    const Point offset = place - filled.front();
    motion.offsets.insert(motion.offsets.end(), {offset.imag(), offset.real()});
  }
  return motion;
}

}  // namespace centerburst
