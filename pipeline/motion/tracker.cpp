#include "pipeline/motion/tracker.hpp"

#include <array>
#include <cmath>

#include "pipeline/motion/frames.hpp"

namespace centerburst {
namespace {

constexpr std::array<float, 7> gradient_taps{-1, -4, -5, 0, 5, 4, 1};

/// The frames over which the running means are taken.
constexpr Index speed_frames = 8;
constexpr Index score_frames = 32;
/// Shares of the usual score. A frame that is where it was expected may be partly covered; one that
/// is elsewhere must leave no doubt.
constexpr double sure_score = 0.9;
constexpr double least_score_nearby = 0.6;
constexpr double least_score_elsewhere = 0.8;
constexpr double nearby_pixels = 1.5;
/// A mature track has so many links, and has moved so far.
constexpr double mature_links = 64;
constexpr double mature_columns = 8;
/// In pixels, from one frame of the mosaic to the next.
constexpr double least_travel = 0.25;
/// Once the fringes are roughly known, they are learnt from one frame in so many.
constexpr Index learning_interval = 4;

Index row_sums(Index rows) { return rows >= Frames::least_rows ? 2 : 0; }

}  // namespace

Image Tracker::detail(const Image& frame) {
  return filter(frame, gradient_taps, row_sums(frame.rows()));
}

LagSearch Tracker::make_search(BackendKind backend, Plane frame) {
  const Index columns = frame.columns + 1 - std::ssize(gradient_taps);
  return {backend,
          {frame.rows - row_sums(frame.rows), columns - FringeFilter::order(columns)},
          frame.rows >= Frames::least_rows};
}

Tracker::Tracker(Index number, const Image& frame, Freedom freedom)
    : Tracker(number, frame, freedom, FringeFilter(frame)) {}

Tracker::Tracker(Index number, const Image& frame, Freedom freedom, FringeFilter fringes)
    : freedom_(freedom),
      fringes_(std::move(fringes)),
      ground_(size_of_image(frame)),
      latest_(number) {
  ground_.add(frame, {}, fringes_.weights());
}

Tracker Tracker::restarted(Index number, const Image& frame) const {
  return {number, frame, freedom_, fringes_};
}

Pose Tracker::extrapolate(Index number) const {
  return Pose{speed_ * static_cast<double>(number - latest_)}.after(latest_pose_);
}

double Tracker::maturity() const {
  if (links_ < least_links) return 0;
  return std::min(static_cast<double>(links_) / mature_links,
                  std::abs(latest_pose_.shift.real()) / mature_columns);
}

std::optional<Tracker::Fix> Tracker::refine(const Image& frame, const Image& filtered,
                                            Pose pose) const {
  const double radius = static_cast<double>(frame.cols()) / 4;
  for (int step = 0; step < most_fit_steps; ++step) {
    const Image view = ground_.view(pose);
    const ViewFit fit =
        fit_view(filtered, fringes_.apply(view), freedom_, pose.angle - latest_pose_.angle);
    if (!(fit.score > 0)) break;
    const double length = std::abs(fit.correction.shift) + std::abs(fit.correction.angle) * radius;
    const double share = longest_fit_step / std::max(length, longest_fit_step);
    pose = Pose{fit.correction.shift * share, fit.correction.angle * share}.after(pose);
    if (length > settled_fit_step) continue;
    if (!fit.is_conclusive ||
        (freedom_ != Freedom::along_rows && share_only_stripes(frame, view, fringes_.weights())))
      break;
    return Fix{pose, fit};
  }
  return std::nullopt;
}

std::optional<Tracker::Fix> Tracker::locate(const Image& frame, const Pose& expected,
                                            LagSearch& search) const {
  const Point way = expected.shift - latest_pose_.shift;
  if (std::abs(way.real()) > 0.75 * static_cast<double>(frame.cols())) return std::nullopt;
  const Image filtered = fringes_.apply(frame);
  const auto is_near = [](Point one, Point other) { return std::abs(one - other) < nearby_pixels; };
  std::optional<Fix> fix = refine(frame, filtered, expected);
  if (fix && links_ > 0 && is_near(fix->pose.shift, expected.shift) &&
      fix->fit.score > sure_score * usual_score_)
    return fix;

  search.set_key(fringes_.apply(ground_.view(expected)));
  search.compare(filtered);
  const Pose found = Pose{search.best_shift()}.after(expected);
  if (!fix || !is_near(fix->pose.shift, found.shift)) {
    const std::optional<Fix> other = refine(frame, filtered, found);
    if (other && (!fix || other->fit.score > fix->fit.score)) fix = other;
  }
  if (!fix) return std::nullopt;
  const double least_score =
      is_near(fix->pose.shift, expected.shift) ? least_score_nearby : least_score_elsewhere;
  return fix->fit.score > least_score * usual_score_ ? fix : std::nullopt;
}

Link Tracker::add(Index number, const Image& frame, const Fix& fix) {
  const Link link{latest_, fix.pose.after(latest_pose_.inverse()), fix.fit.angle_error,
                  fix.fit.place_error};
  ++links_;
  if (number != latest_)
    speed_ += (link.motion.shift / static_cast<double>(number - latest_) - speed_) /
              static_cast<double>(std::min(links_, speed_frames));
  usual_score_ +=
      (fix.fit.score - usual_score_) / static_cast<double>(std::min(links_, score_frames));
  // Ground at rest shows nothing new, and its fringes do not average out.
  if (std::abs(fix.pose.shift - added_place_) > least_travel) {
    if (fringes_.is_new() || ++added_ % learning_interval == 0)
      fringes_.learn(frame - ground_.view(fix.pose));
    ground_.add(frame, fix.pose, fringes_.weights());
    added_place_ = fix.pose.shift;
  }
  latest_ = number;
  latest_pose_ = fix.pose;
  return link;
}

}  // namespace centerburst
