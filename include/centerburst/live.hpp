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

struct LiveOptions {
  /// For a staring camera: the frames of one sweep, and the sweeps of one cube. A push-broom scan,
  /// which is a recipe with instrument.scan, takes neither.
  std::int64_t frames = 0;
  std::int64_t sweeps = 1;
  /// The cubes or lines that may be waiting or in the works, beside the one that is being filled.
  int queue = 2;
  Overflow overflow = Overflow::block;
};

/// A finished cube or line. Its arrays lie in host memory, and last until the handler returns.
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
};

struct LiveCounts {
  std::int64_t frames = 0;
  /// These three count cubes or lines. One is `blocked` if `push` had to wait for its room.
  std::int64_t delivered = 0;
  std::int64_t dropped = 0;
  std::int64_t blocked = 0;
};

/// Takes a camera's frames as they arrive, and restores each cube or line while the next is filled.
/// One thread at a time may call `push` and `finish`, and any may call `counts`.
class CENTERBURST_API Live {
 public:
  /// Runs on a thread of the library, for one delivery at a time and in their order.
  using Handler = std::function<void(const Delivery&)>;

  /// A staring camera's recipe needs no axes. That of a scan counts them as in a stack of frames,
  /// whose first axis is the frames', and must give the speed as a number.
  Live(const Recipe& recipe, const Layout& frame, const LiveOptions& options, Handler handler,
       const Execution& execution = {});
  /// Each cube or line is compared with the reference before it is delivered.
  Live(const Recipe& recipe, const Layout& frame, const LiveOptions& options, Handler handler,
       const Execution& execution, Validate validate);
  Live(Live&&) noexcept;
  Live& operator=(Live&&) noexcept;
  /// Delivers what is in the queue, and a scan's last lines.
  ~Live();

  /// Copies one frame, or a stack of them, from host memory. Returns false if a dropped cube or
  /// line needed one of them. It throws what the handler or the work has thrown; nothing more is
  /// delivered then.
  bool push(const ConstArray& frames);
  /// Returns when all that is complete has been delivered, and throws as `push` does. A line
  /// waits for five more frames than it crosses, unless its interpolation is linear or its samples
  /// all fall on frames. Here the last frame stands in for those.
  void finish();

  [[nodiscard]] LiveCounts counts() const;
  [[nodiscard]] const Products& products() const;

  /// As those of a Runner, for the cube or line that was restored last: in the handler, the one
  /// that it is given. Any thread may call them.
  [[nodiscard]] Validation validation() const;
  [[nodiscard]] std::vector<std::string> warnings() const;
  [[nodiscard]] std::vector<Check> checks() const;

 private:
  struct CENTERBURST_PRIVATE State;
  std::unique_ptr<State> state_;
};

}  // namespace centerburst
