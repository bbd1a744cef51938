// A push-broom's fringes are fixed to the detector, as its offsets and gains are. Over time each
// pixel sees the same ground as its neighbours, so taking off its mean and dividing by its spread
// leaves the ground alone. A staring camera's fringes light a whole frame alike, and do no harm.

#include "pipeline/motion/registration.hpp"

#include <algorithm>
#include <atomic>

#include "core/error.hpp"
#include "core/thread_pool.hpp"
#include "pipeline/motion/frames.hpp"
#include "pipeline/motion/tracker.hpp"

namespace centerburst {
namespace {

/// The frames that one worker follows. It is fixed, so that the result is too.
constexpr Index stretch_frames = 128;
/// The stretches of a scan from which its fixed pattern is taken.
constexpr Index surveyed_stretches = 8;
/// For each pixel of a frame: in a Tracker and the corrections, and for each frame that is read at
/// once.
constexpr Index tracker_bytes = 184;
constexpr Index reading_bytes = 16;
constexpr Index few_frames = 8;

/// What turns each pixel's reading into the scene. The gain is NaN for a pixel that never changes.
struct FixedPattern {
  Image offset;
  Image gain;

  void remove_from(Image& frame) const {
    frame = (frame - offset) * gain;
    fill_gaps(frame, NAN);
  }
};

class MotionMeter {
 public:
  MotionMeter(const ChainSet& chains, const Source& input, const Processor& processor, Index bytes,
              const Monitor& monitor)
      : request_(*chains.pending_motion),
        processor_(processor),
        frames_(chains, input),
        progress_(monitor, "measuring the motion", frames_.count() - 1) {
    const auto [rows, columns] = frames_.size();
    if (columns < Tracker::least_columns || (!request_.is_scan && rows < Tracker::least_rows)) {
      fail(ErrorKind::input,
           "frames of {} x {} pixels are too small to measure the motion in. Give {}.", rows,
           columns, request_.remedy);
    }
    const Index worker_bytes = input.storage().scratch_bytes + rows * columns * tracker_bytes;
    const Index frame_bytes = rows * columns * reading_bytes;
    workers_ = std::clamp<Index>(
        bytes / (worker_bytes + few_frames * frame_bytes), 1,
        std::min(processor.tile_target(chains.results.front()).workers, stretches_));
    at_once_ = std::clamp<Index>((bytes / workers_ - worker_bytes) / frame_bytes, 1,
                                 frames_.are_interleaved() ? stretch_frames : few_frames);
  }

  std::vector<double> run() {
    const FixedPattern pattern = find_fixed_pattern();
    // Once the track is lost, later stretches are of no use.
    std::atomic<Index> last_wanted = stretches_;
    std::vector<std::optional<Tracker>> trackers(workers_);
    ThreadPool(workers_).for_each(stretches_, [&](Index worker, Index stretch) {
      std::optional<Tracker>& tracker = trackers[worker];
      if (stretch > last_wanted) return;
      if (!tracker) {
        processor_.make_current();
        tracker.emplace(processor_.kind(), frames_.size());
        if (!request_.is_scan) take_key(0, pattern, *tracker);
      }
      if (!follow(stretch * stretch_frames, pattern, *tracker)) last_wanted = stretch;
    });
    std::vector<double> offsets;
    for (Index frame = 0; frame < frames_.count(); ++frame) {
      Shift& shift = shifts_[frame];
      if (shift.hasNaN()) refuse(frame);
      if (request_.is_scan && frame > 0)
        shift += shifts_[(frame - 1) / stretch_frames * stretch_frames];
      offsets.insert(offsets.end(),
                     {shift[request_.is_scan ? 1 : 0], shift[request_.is_scan ? 0 : 1]});
    }
    return offsets;
  }

 private:
  [[nodiscard]] FixedPattern find_fixed_pattern() {
    const auto [rows, columns] = frames_.size();
    using Sums = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    Sums count = Sums::Zero(rows, columns);
    Sums mean = count;
    Sums squares = count;
    const Index parts = request_.is_scan ? std::min(stretches_, surveyed_stretches) : 1;
    for (Index part = 0; part < parts; ++part) {
      const Index first = part * stretches_ / parts * stretch_frames;
      frames_.for_each(first, std::min(first + stretch_frames, frames_.count()), at_once_,
                       [&](Index /*number*/, const Image& frame) {
                         const Sums step = frame.isFinite().select(frame.cast<double>() - mean, 0);
                         count += frame.isFinite().cast<double>();
                         mean += step / count.max(1);
                         squares += step.square() * (1 - 1 / count.max(1));
                         progress_.advance(0);
                       });
    }
    const Sums spread = (squares / count.max(1)).sqrt();
    const Image is_alive = (spread > 0).select(Image::Ones(rows, columns), NAN);
    if (!request_.is_scan) return {Image::Zero(rows, columns), is_alive};
    // In a dark fringe a pixel sees little but noise, which must not be raised to the scene's
    // level.
    return {mean.cast<float>(), is_alive / spread.max(spread.mean() / 4).cast<float>()};
  }

  void take_key(Index number, const FixedPattern& pattern, Tracker& tracker) const {
    frames_.for_each(number, number + 1, 1, [&](Index /*number*/, Image& frame) {
      pattern.remove_from(frame);
      tracker.set_key(frame);
    });
  }

  /// Measures the frames after `start`: a scan's from that one, and else from the very first. A
  /// shift that cannot be measured is NaN, and ends the stretch.
  bool follow(Index start, const FixedPattern& pattern, Tracker& tracker) {
    if (request_.is_scan) take_key(start, pattern, tracker);
    Shift of_key = Shift::Zero();
    Shift expected = Shift::Zero();
    frames_.for_each(start + 1, std::min(start + stretch_frames + 1, frames_.count()), at_once_,
                     [&](Index number, Image& frame) {
                       if (expected.hasNaN()) return;
                       pattern.remove_from(frame);
                       expected = tracker.find(frame, request_.is_scan ? expected : Shift::Zero());
                       shifts_[number] = of_key + expected;
                       progress_.advance(1);
                       if (!request_.is_scan || !(expected.abs() > tracker.reach()).any()) return;
                       tracker.set_key(frame);
                       of_key = shifts_[number];
                       expected.setZero();
                     });
    return !expected.hasNaN();
  }

  [[noreturn]] void refuse(Index frame) const {
    fail(ErrorKind::input,
         "the motion cannot be measured at frame {}: the scene there is featureless, or has moved "
         "by a quarter of the {} x {} pixels that are compared. Give {}.",
         frame, frames_.size().rows, frames_.size().columns, request_.remedy);
  }

  MotionRequest request_;
  const Processor& processor_;
  Frames frames_;
  Progress progress_;
  Index stretches_ = ceil_div(frames_.count() - 1, stretch_frames);
  Index workers_;
  Index at_once_;
  std::vector<Shift> shifts_ = std::vector<Shift>(frames_.count(), Shift::Zero());
};

}  // namespace

std::shared_ptr<const Motion> register_frames(const ChainSet& chains, const Source& frames,
                                              const Processor& processor, Index bytes,
                                              const Monitor& monitor) {
  return std::make_shared<const Motion>(
      Motion{MotionMeter(chains, frames, processor, bytes, monitor).run()});
}

}  // namespace centerburst
