// The frames are cut into stretches, which workers follow side by side. docs/motion.md tells the
// method.

#include "pipeline/motion/registration.hpp"

#include <algorithm>

#include <atomic>

#include "core/error.hpp"
#include "core/thread_pool.hpp"
#include "pipeline/checks/median.hpp"
#include "pipeline/motion/bridging.hpp"
#include "pipeline/motion/fixed_pattern.hpp"
#include "pipeline/motion/frames.hpp"
#include "pipeline/motion/key_frame.hpp"
#include "pipeline/motion/still_scene.hpp"

namespace centerburst {
namespace {

/// The frames that one worker follows. It is fixed, so that the result is too.
constexpr Index stretch_frames = 128;
/// The stretches of a scan from which its fixed pattern is taken.
constexpr Index surveyed_stretches = 8;
/// Of the change between frames in motion. A frame that has changed less shows the same ground.
constexpr double least_change_share = 0.25;
/// A scan's stretch begins so many frames early, to know the ground by then.
constexpr Index warm_up_frames = 24;
/// A staring camera's scene is the mean of so many.
constexpr Index scene_frames = 32;
/// For each pixel of a frame: in the tracks, the search and the corrections, and for each frame
/// that is read at once.
constexpr Index tracking_bytes = 224;
constexpr Index reading_bytes = 16;
constexpr Index few_frames = 8;

/// Keeps a track going. A frame that does not fit it may be the first of a new one. The old one is
/// still tried first until the new has proved itself, so that it can span a gap.
struct Follower {
  LagSearch& search;
  std::function<Tracker(Index number, const Image& frame)> start;
  std::optional<Tracker> tracker = {};
  std::optional<Tracker> candidate = {};

  std::optional<Link> follow(Index number, const Image& frame) {
    for (std::optional<Tracker>* tried : {&tracker, &candidate}) {
      if (!*tried) continue;
      const auto fix = (*tried)->locate(frame, (*tried)->extrapolate(number), search);
      if (!fix) continue;
      const Link link = (*tried)->add(number, frame, *fix);
      if (tried == &tracker) {
        candidate.reset();
      } else if (!tracker || candidate->maturity() > std::min(tracker->maturity(), 0.5)) {
        tracker = std::exchange(candidate, std::nullopt);
      }
      return link;
    }
    candidate = start(number, frame);
    return std::nullopt;
  }
};

/// Whether some step that was measured differs by over a pixel, as in a repeating pattern.
bool jump_apart(const Motion& own, const Motion& other) {
  const auto is_measured = [&](std::size_t i) {
    return own.is_bridged.empty() || !own.is_bridged[i / 2];
  };
  const auto gap = [&](std::size_t i) { return own.offsets[i] - other.offsets[i]; };
  for (std::size_t i = 2; i < own.offsets.size(); ++i) {
    if (is_measured(i) && is_measured(i - 2) && std::abs(gap(i) - gap(i - 2)) > 1) return true;
  }
  return false;
}

class MotionMeter {
 public:
  MotionMeter(const ChainSet& chains, const Source& input, const Processor& processor, Index bytes,
              const Monitor& monitor)
      : request_(*chains.pending_motion),
        processor_(processor),
        frames_(chains, input),
        progress_(monitor, "measuring the motion", frames_.count() - 1) {
    const auto [rows, columns] = frames_.size();
    if (columns < Frames::least_columns || (!request_.is_scan && rows < Frames::least_rows)) {
      fail(ErrorKind::input,
           "frames of {} x {} pixels are too small to measure the motion in. Give {}.", rows,
           columns, request_.remedy);
    }
    const Index worker_bytes = input.storage().scratch_bytes + rows * columns * tracking_bytes;
    const Index frame_bytes = rows * columns * reading_bytes;
    workers_ = std::clamp<Index>(
        bytes / (worker_bytes + few_frames * frame_bytes), 1,
        std::min(processor.tile_target(chains.results.front()).workers, stretches_));
    at_once_ = std::clamp<Index>((bytes / workers_ - worker_bytes) / frame_bytes, 1,
                                 frames_.are_interleaved() ? stretch_frames : few_frames);
  }

  Motion run() {
    std::optional<Motion> motion = follow_mosaic();
    if (!motion || request_.tries_key_frames) {
      std::optional<Motion> by_keys = follow_key_frames();
      if (by_keys && !(motion && jump_apart(*motion, *by_keys))) motion = std::move(by_keys);
    }
    if (motion) return std::move(*motion);
    fail(
        ErrorKind::input,
        "the motion cannot be measured in any of the {} frames: the scene is featureless or has "
        "only stripes, or it moves by over a quarter of the {} x {} pixels that are compared. Give "
        "{}.",
        frames_.count(), frames_.size().rows, frames_.size().columns, request_.remedy);
  }

 private:
  /// Visits up to `count` frames.
  void read(Index first, Index count, const std::function<void(Index, Image&)>& visit) {
    frames_.for_each(first, std::min(first + count, frames_.count()), at_once_,
                     [&](Index number, Image& frame) {
                       progress_.advance(0);
                       if (drops_clipped_) drop_clipped(frame);
                       visit(number, frame);
                     });
  }

  /// Calls `work` with the frame before each stretch, and the tool that `make` gave its worker.
  template <class Make, class Work>
  void for_each_stretch(const Make& make, const Work& work) {
    std::vector<std::optional<decltype(make())>> tools(workers_);
    ThreadPool(workers_).for_each(stretches_, [&](Index worker, Index stretch) {
      processor_.make_current();
      auto& tool = tools[worker];
      work(stretch * stretch_frames, tool ? *tool : tool.emplace(make()));
      progress_.advance(stretch_frames);
    });
  }

  [[nodiscard]] LagSearch make_search() const {
    return (request_.is_scan ? Tracker::make_search : StillScene::make_search)(processor_.kind(),
                                                                               frames_.size());
  }

  std::optional<Motion> follow_mosaic() {
    drops_clipped_ = request_.is_scan;
    // Ground that rests for a while would pass for the detector's own pattern.
    const FixedPattern pattern =
        find_fixed_pattern(request_.is_scan ? least_change_share * change_in_motion() : 0);
    processor_.make_current();
    if (!request_.is_scan) {
      const auto scene = learn_scene(pattern);
      return scene ? follow_jitter(pattern, *scene) : std::nullopt;
    }
    const auto trained = train(pattern);
    return trained ? follow_scan(pattern, *trained) : std::nullopt;
  }

  /// Visits frames from all over the input with their mean square change since the last that
  /// `takes` has taken.
  void survey(const std::function<bool(const Image& frame, double change)>& takes) {
    Image latest;
    // Of a staring camera, only the dead pixels are wanted, and fewer frames show them.
    const Index parts = std::min(stretches_, surveyed_stretches);
    for (Index part = 0; part < parts; ++part) {
      read(part * stretches_ / parts * stretch_frames,
           request_.is_scan ? stretch_frames : stretch_frames / parts,
           [&](Index /*number*/, const Image& frame) {
             const double change =
                 latest.size() > 0 ? finite_mean((frame - latest).square(), INFINITY) : INFINITY;
             if (takes(frame, change)) latest = frame;
           });
    }
  }

  /// What a tenth of the frames exceed.
  [[nodiscard]] double change_in_motion() {
    std::vector<double> changes{0};
    survey([&](const Image& /*frame*/, double change) {
      if (std::isfinite(change)) changes.push_back(change);
      return true;
    });
    return quantile_of(std::move(changes), 0.9);
  }

  [[nodiscard]] FixedPattern find_fixed_pattern(double least_change) {
    PixelStatistics statistics(frames_.size());
    survey([&](const Image& frame, double change) {
      if (change >= least_change) statistics.add(frame);
      return change >= least_change;
    });
    return {statistics, request_.is_scan};
  }

  /// Follows the first frames that can be followed, to learn the fringes and the scene from them.
  std::optional<Tracker> train(const FixedPattern& pattern) {
    const Freedom freedom =
        frames_.size().rows < Frames::least_rows ? Freedom::along_rows : Freedom::shift_and_turn;
    LagSearch search = make_search();
    Follower follower{
        search, [&](Index number, const Image& frame) { return Tracker(number, frame, freedom); }};
    std::optional<Tracker> best;
    double most = 0;
    for (Index first = 0; first < frames_.count() && most < 1; first += warm_up_frames) {
      read(first, warm_up_frames, [&](Index number, const Image& frame) {
        follower.follow(number, pattern.detail_of(frame));
      });
      if (follower.tracker && follower.tracker->maturity() > most) {
        most = follower.tracker->maturity();
        best = follower.tracker;
      }
    }
    return best;
  }

  std::optional<Motion> follow_scan(const FixedPattern& pattern, const Tracker& trained) {
    std::vector<std::optional<Link>> links(frames_.count());

    const auto follow_stretch = [&](Index start, LagSearch& search) {
      Follower follower{search, std::bind_front(&Tracker::restarted, &trained)};
      const auto warm_up = [&](Index number, const Image& frame) {
        follower.follow(number, pattern.detail_of(frame));
      };
      if (start > 0) read(start - warm_up_frames, warm_up_frames + 1, warm_up);
      // Nothing lies before the first frame, so that is approached from behind.
      for (Index number = warm_up_frames; start == 0 && number >= 0; --number)
        read(number, 1, warm_up);
      read(start + 1, stretch_frames, [&](Index number, const Image& frame) {
        const std::optional<Link> link = follower.follow(number, pattern.detail_of(frame));
        if (link && link->from < number) links[number] = link;
      });
    };
    for_each_stretch([&] { return make_search(); }, follow_stretch);

    return bridge_scan(std::move(links), frames_.whole_size());
  }

  /// From the first frames that look alike. What changes with the fringes may be their own pattern.
  std::optional<StillScene> learn_scene(const FixedPattern& pattern) {
    LagSearch search = make_search();
    for (Index first = 0; first < frames_.count(); first += scene_frames) {
      std::optional<StillScene> scene;
      Index in_a_row = 0;
      Index most_in_a_row = 0;
      read(first, scene_frames, [&](Index /*number*/, const Image& frame) {
        const Image detail = pattern.detail_of(frame);
        if (!scene) {
          scene.emplace(detail).aim(search);
        } else if (const auto place = scene->locate(detail, search);
                   place && scene->has_contrast_of(detail, *place)) {
          scene->add(detail, *place);
          scene->aim(search);
          most_in_a_row = std::max(most_in_a_row, ++in_a_row);
        } else {
          in_a_row = 0;
        }
      });
      if (most_in_a_row >= Tracker::least_links) return scene;
    }
    return std::nullopt;
  }

  /// All frames are placed on one picture of the scene, so no errors add up.
  std::optional<Motion> follow_jitter(const FixedPattern& pattern, const StillScene& scene) {
    std::vector<std::optional<Point>> places(frames_.count());
    const auto follow_stretch = [&](Index start, LagSearch& search) {
      scene.aim(search);
      const Index first = start == 0 ? 0 : start + 1;
      read(first, start + stretch_frames + 1 - first, [&](Index number, const Image& frame) {
        places[number] = scene.locate(pattern.detail_of(frame), search);
      });
    };
    for_each_stretch([&] { return make_search(); }, follow_stretch);
    return bridge_jitter(places);
  }

  /// Gives nothing unless every frame fits.
  std::optional<Motion> follow_key_frames() {
    drops_clipped_ = false;
    const FixedPattern pattern = find_fixed_pattern(0);
    std::vector<Shift> shifts(frames_.count(), Shift::Zero());
    std::atomic<bool> is_lost = false;
    for_each_stretch(
        [&] { return KeyFrame(processor_.kind(), frames_.size()); },
        [&](Index start, KeyFrame& key) {
          if (is_lost) return;
          read(request_.is_scan ? start : 0, 1,
               [&](Index /*number*/, const Image& frame) { key.set(pattern.standardised(frame)); });
          Shift of_key = Shift::Zero();
          Shift expected = Shift::Zero();
          read(start + 1, stretch_frames, [&](Index number, const Image& frame) {
            if (is_lost) return;
            const Image scene = pattern.standardised(frame);
            expected = key.find(scene, request_.is_scan ? expected : Shift::Zero());
            shifts[number] = of_key + expected;
            if (expected.hasNaN()) is_lost = true;
            if (!request_.is_scan || !key.is_out_of_reach(expected)) return;
            key.set(scene);
            of_key = shifts[number];
            expected.setZero();
          });
        });
    if (is_lost) return std::nullopt;
    Motion motion;
    for (Index frame = 0; frame < frames_.count(); ++frame) {
      Shift& shift = shifts[frame];
      if (request_.is_scan && frame > 0)
        shift += shifts[(frame - 1) / stretch_frames * stretch_frames];
      motion.offsets.insert(motion.offsets.end(),
                            {shift[request_.is_scan ? 1 : 0], shift[request_.is_scan ? 0 : 1]});
    }
    return motion;
  }

  MotionRequest request_;
  const Processor& processor_;
  Frames frames_;
  Progress progress_;
  Index stretches_ = ceil_div(frames_.count() - 1, stretch_frames);
  Index workers_;
  Index at_once_;
  bool drops_clipped_ = false;
};

}  // namespace

std::shared_ptr<const Motion> register_frames(const ChainSet& chains, const Source& frames,
                                              const Processor& processor, Index bytes,
                                              const Monitor& monitor) {
  return std::make_shared<const Motion>(
      MotionMeter(chains, frames, processor, bytes, monitor).run());
}

}  // namespace centerburst
