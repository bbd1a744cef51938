#pragma once

#include <functional>
#include <memory>

#include "centerburst/plan.hpp"

namespace centerburst {

/// What `push` does when the queue is full.
enum class Overflow {
  block,  ///< waits for room
  drop,   ///< leaves the whole cube or line out
};

/// GenICam's formats with two pixels in three bytes. They are unpacked to uint16.
enum class Packing { none, mono12p, mono12_packed };

/// What a staring camera with several sweeps delivers.
enum class Deliver {
  cubes,         ///< the mean of each cube's sweeps
  sweeps,        ///< each sweep alone, with the views or the background of its own direction
  running_mean,  ///< after each sweep, the mean of as many of the latest as a cube has
};

struct [[gnu::abi_tag("v2")]] LiveOptions {
  /// For a staring camera: the frames of one sweep, and the sweeps of one cube. A push-broom scan,
  /// which is a recipe with instrument.scan, takes neither.
  std::int64_t frames = 0;
  std::int64_t sweeps = 1;
  /// The cubes or lines that may be waiting or in the works, beside the one that is being filled.
  int queue = 2;
  Overflow overflow = Overflow::block;
  Deliver deliver = Deliver::cubes;

  /// How a frame lies in the camera's buffer. The pitch is the bytes from one row to the next, or 0
  /// if nothing lies between them. The header rows come first, and are skipped.
  Packing packing = Packing::none;
  std::int64_t row_pitch = 0;
  std::int64_t header_rows = 0;

  /// The number of the frame that begins the first cube. Without it, the first to be pushed does.
  std::optional<std::int64_t> first_frame = {};
  /// How many numbers the camera's counter has, if it starts again after them.
  std::int64_t counter_period = 0;
};

/// What the camera says of a frame.
struct FrameStamp {
  /// A step of more than 1 shows that frames were lost. Without it, none were.
  std::optional<std::int64_t> number = {};
  /// In any unit.
  std::optional<double> time = {};
};

/// A finished cube, sweep or line. Its arrays lie in host memory, and last until the handler
/// returns.
struct Delivery {
  /// Counts from 0, and skips those that were dropped.
  std::int64_t number;
  /// As in Products. A line keeps its first axis, of the length 1.
  ConstArray spectra;
  ConstArray flags;
  std::optional<ConstArray> zpd;
  std::optional<ConstArray> noise;
  std::optional<ConstArray> phase;
  /// Since its last frame was pushed.
  double delay_seconds;
  std::optional<ConstArray> uncertainty = {};
  std::optional<ConstArray> slips = {};

  /// Of the first and the last of its frames that came, or in a scan stood in for those. They
  /// always have a number.
  FrameStamp first_frame = {};
  FrameStamp last_frame = {};
  /// If there are any, all its pixels have `flag::gap`.
  std::int64_t lost_frames = 0;
  /// Unless cubes are delivered: where the latest sweep stands in its cube.
  std::int64_t sweep = 0;
  /// The recipe that made it: 0 for the first, and else as `update` has returned.
  std::int64_t recipe = 0;
  /// Those of that recipe.
  const Products* products = nullptr;
};

struct [[gnu::abi_tag("v2")]] LiveCounts {
  std::int64_t frames = 0;
  /// These three count what is delivered: cubes, sweeps or lines. One is `dropped` for a full queue
  /// or a long gap, and `blocked` if `push` had to wait for its room.
  std::int64_t delivered = 0;
  std::int64_t dropped = 0;
  std::int64_t blocked = 0;
  /// Those whose numbers were skipped.
  std::int64_t lost_frames = 0;
};

/// Takes a camera's frames as they arrive, and restores each cube or line while the next is filled.
/// One thread at a time may push, abandon and finish. Any may call the others.
class CENTERBURST_API Live {
 public:
  /// Runs on a thread of the library, for one delivery at a time and in their order.
  using Handler = std::function<void(const Delivery&)>;

  /// A staring camera's recipe needs no axes. That of a scan counts them as in a stack of frames,
  /// whose first axis is the frames', and must give the speed as a number. `frame` has the pixels
  /// alone, as they are once unpacked.
  Live(const Recipe& recipe, const Layout& frame, const LiveOptions& options, Handler handler,
       const Execution& execution = {});
  /// Each cube or line is compared with the reference before it is delivered.
  Live(const Recipe& recipe, const Layout& frame, const LiveOptions& options, Handler handler,
       const Execution& execution, Validate validate);
  Live(Live&&) noexcept;
  Live& operator=(Live&&) noexcept;
  /// Delivers what is in the queue, and a scan's last lines.
  ~Live();

  /// Copies one frame, or a stack of them, from host memory. With a packing, a pitch or header rows
  /// it may have any type, and its last axes hold the bytes of one buffer. Returns false if a cube
  /// or line that needed one of them found the queue full. It throws what the handler or the work
  /// has thrown; nothing more is delivered then.
  bool push(const ConstArray& frames);
  /// With a stamp for each frame. One whose number goes back is refused, and changes nothing.
  bool push_stamped(const ConstArray& frames, std::span<const FrameStamp> stamps);
  bool push_stamped(const ConstArray& frame, const FrameStamp& stamp) {
    return push_stamped(frame, std::span(&stamp, 1));
  }

  /// Forgets the frames of the unfinished sweep, which begins again with the frame of that number,
  /// or else with the next to be pushed. Frames before that number are passed over. For a scan this
  /// is `abandon_cube`.
  void abandon_sweep(std::optional<std::int64_t> next_frame = {});
  /// The same for the whole cube, and the sweeps of a running mean. A scan delivers its last lines,
  /// and begins a new flight.
  void abandon_cube(std::optional<std::int64_t> next_frame = {});

  /// Returns when all that is complete has been delivered, and throws as `push` does. It abandons a
  /// cube that has frames left over; otherwise the numbers count on, unless they show a reset. A
  /// line waits for five more frames than it crosses, unless its interpolation is linear or its
  /// samples all fall on frames. Here the last frame stands in for those, and the flight may go on.
  void finish();

  /// Makes another recipe ready, and returns its number. That takes as long as a Plan does, so call
  /// it on another thread than `push`, which goes on meanwhile. It serves from the first cube that
  /// begins after the return. If it throws, the old recipe stays.
  std::int64_t update(const Recipe& recipe);

  [[nodiscard]] LiveCounts counts() const;
  /// Of the latest recipe. They last as long as this does.
  [[nodiscard]] const Products& products() const;

  /// As those of a Runner, for the cube or line that was restored last: in the handler, the one
  /// that it is given.
  [[nodiscard]] Validation validation() const;
  [[nodiscard]] std::vector<std::string> warnings() const;
  [[nodiscard]] std::vector<Check> checks() const;

 private:
  struct CENTERBURST_PRIVATE State;
  std::unique_ptr<State> state_;
};

}  // namespace centerburst
