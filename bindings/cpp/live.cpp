#include "centerburst/live.hpp"

#include <cstring>

#include "bindings/cpp/array_plan.hpp"
#include "bindings/cpp/arrays.hpp"
#include "bindings/cpp/recipe_sources.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "kernels/cpu/streaming_copy.hpp"
#include "pipeline/live/line_collector.hpp"
#include "pipeline/live/live_queue.hpp"
#include "stages/motion.hpp"

namespace centerburst {
namespace {

constexpr int most_queued = 1 << 16;

void check_scan(const Config& config, const LiveOptions& options) {
  const Options& scan = config.instrument.source("scan");
  if (options.frames != 0 || options.sweeps != 1)
    fail(ErrorKind::config, "a push-broom scan has no cubes. Leave frames and sweeps as they are.");
  if (scan.get<Index>("frame_axis") != 0) scan.reject("frame_axis", "must be 0 for live frames.");
  if (!scan.find<double>("columns_per_frame") || scan.find_source("offsets") != nullptr)
    scan.reject("needs columns_per_frame as a number, and no offsets, for live frames.");
}

/// Those that a line is made from, once they are deskewed. `stack` has any number.
Index frames_per_line(const Config& config, const Layout& stack) {
  const Geometry geometry(describe_input(stack), config.input, config.instrument);
  const Options& assemble = config.stages[find_stage(config.stages, "assemble")].options;
  const auto speed = config.instrument.source("scan").get<double>("columns_per_frame");
  return 2 + 2 * Index{Flight::margin_at(speed, geometry.samples, read_interpolation(assemble))};
}

std::unique_ptr<const PlanState> plan_live(Recipe recipe, Layout stack, const LiveOptions& options,
                                           const Execution& execution, Validate validate) {
  if (options.queue < 1 || options.queue > most_queued)
    fail(ErrorKind::config, "queue is {}, and must be 1 to {}.", options.queue, most_queued);
  if (options.overflow != Overflow::block && options.overflow != Overflow::drop)
    fail(ErrorKind::config, "overflow must be block or drop.");
  recipe.moving_frames.reset();
  const bool is_scan = read_recipe(recipe).instrument.find_source("scan") != nullptr;
  if (!is_scan && (options.frames < 2 || options.sweeps < 1))
    fail(ErrorKind::config,
         "a staring camera needs frames of at least 2, and sweeps of at least 1.");
  stack.shape.insert(stack.shape.begin(), is_scan ? 2 : options.frames);
  if (options.sweeps > 1) stack.shape.insert(stack.shape.begin(), options.sweeps);
  if (!is_scan) {
    const bool has_sweeps = options.sweeps > 1;
    recipe.overrides.emplace_back(has_sweeps ? "input.sweep_axis=0" : "input.sweep_axis=");
    recipe.overrides.emplace_back(has_sweeps ? "input.opd_axis=1" : "input.opd_axis=0");
    if (!has_sweeps) recipe.overrides.emplace_back("input.sweep_directions=");
  }
  // In one tile, a pinned cube crosses the bus as it lies.
  if (execution.backend == BackendKind::cuda)
    recipe.overrides.insert(recipe.overrides.begin(),
                            fmt::format("run.tile_pixels={}", limits::tile_inputs));
  Config config = read_recipe(recipe);
  if (is_scan) {
    check_scan(config, options);
    stack.shape.front() = frames_per_line(config, stack);
  }
  ArrayInfo input = describe_input(stack);
  input.is_deskewed = is_scan;
  return std::make_unique<const PlanState>(recipe, std::move(config), input, execution, validate);
}

/// Zeroed, so that its pages are there before the first frame.
HostBuffer make_buffer(const PlanState& state, const Layout& layout) {
  const Index bytes = layout.count() * layout.format.bytes();
  HostBuffer buffer = state.plan.backend(state.plan.spectra()).allocate(bytes);
  std::memset(buffer.get(), 0, bytes);
  return buffer;
}

std::vector<LiveQueue::Slot> make_slots(const PlanState& plan, int queue) {
  std::vector<LiveQueue::Slot> slots;
  while (std::ssize(slots) <= queue) slots.push_back({make_buffer(plan, plan.input)});
  return slots;
}

}  // namespace

struct Live::State {
  State(const Recipe& recipe, const Layout& layout, const LiveOptions& options, Handler handler,
        const Execution& execution, Validate validate)
      : frame(layout),
        plan(plan_live(recipe, layout, options, execution, validate)),
        frames_per_cube(options.frames * options.sweeps),
        overflow(options.overflow),
        runner(plan->make_runner(Memory::host)),
        results{add_result(plan->products.spectra), add_result(plan->products.zpd),
                add_result(plan->products.flags),   add_result(plan->products.noise),
                add_result(plan->products.phase),   add_result(plan->products.uncertainty),
                add_result(plan->products.slips)},
        queue(make_slots(*plan, options.queue),
              [this, deliver = std::move(handler)](const LiveQueue::Slot& slot) {
                deliver(restore(slot));
              }) {
    if (const Geometry& geometry = plan->plan.geometry(); geometry.frame_axis) {
      lines.emplace(*plan->plan.spectra().program.gathers.front().flight, Shape(frame.shape),
                    geometry.opd_axis - 1, frame.format);
    }
  }

  ~State() {
    try {
      submit_last_lines();
    } catch (...) {
      // After a failure nothing more is delivered, and only `push` and `finish` can report it.
    }
  }

  Array add_result(const Layout& layout) {
    return {buffers.emplace_back(make_buffer(*plan, layout)).get(), layout.format, layout.shape};
  }

  std::optional<Array> add_result(const std::optional<Layout>& layout) {
    return layout ? std::optional(add_result(*layout)) : std::nullopt;
  }

  Delivery restore(const LiveQueue::Slot& slot) {
    const std::scoped_lock lock(running);
    plan->plan.processor().make_current();
    plan->run(*runner, {slot.samples.get(), plan->input.format, plan->input.shape}, results, {});
    return {slot.number,
            results.spectra,
            *results.flags,
            results.zpd,
            results.noise,
            results.phase,
            slot.since_complete.seconds(),
            results.uncertainty,
            results.slips};
  }

  bool submit_line(Overflow if_full) {
    LiveQueue::Slot* slot = queue.claim(if_full);
    if (slot == nullptr) return false;
    lines->collect(slot->samples.get());
    queue.submit();
    return true;
  }

  bool add_to_line(const std::byte* samples) {
    return !lines->add(samples) || submit_line(overflow);
  }

  /// No camera waits for these, so none is dropped.
  void submit_last_lines() {
    while (lines && lines->add_stand_in()) submit_line(Overflow::block);
  }

  bool add_to_cube(const std::byte* samples, Index bytes) {
    if (filled == 0) filling = queue.claim(overflow);
    if (filling != nullptr)
      cpu::streaming_copy(filling->samples.get() + filled * bytes, samples, bytes);
    filled = (filled + 1) % frames_per_cube;
    if (filled == 0 && filling != nullptr) queue.submit();
    return filling != nullptr;
  }

  Layout frame;
  std::unique_ptr<const PlanState> plan;
  Index frames_per_cube;
  Overflow overflow;
  std::unique_ptr<engine::Runner> runner;
  /// Held while the runner works.
  std::mutex running;
  std::vector<HostBuffer> buffers;
  Results results;
  /// Only for a scan.
  std::optional<LineCollector> lines;
  /// Null while a cube is dropped.
  LiveQueue::Slot* filling = nullptr;
  Index filled = 0;
  /// Last, so that its thread ends first.
  LiveQueue queue;
};

Live::Live(const Recipe& recipe, const Layout& frame, const LiveOptions& options, Handler handler,
           const Execution& execution)
    : Live(recipe, frame, options, std::move(handler), execution, Validate::none) {}

Live::Live(const Recipe& recipe, const Layout& frame, const LiveOptions& options, Handler handler,
           const Execution& execution, Validate validate) {
  if (!handler) fail(ErrorKind::config, "the handler is an empty function.");
  state_ = std::make_unique<State>(recipe, frame, options, std::move(handler), execution, validate);
}
Live::Live(Live&&) noexcept = default;
Live& Live::operator=(Live&&) noexcept = default;
Live::~Live() = default;

bool Live::push(const ConstArray& frames) {
  const Layout& frame = state_->frame;
  const NamedArray named{"a frame", frames};
  named.require_host_memory();
  named.require_format(frame.format);
  const Index count = volume(Shape(named.require_last_axes(frame.shape)));
  const Index bytes = frame.count() * frame.format.bytes();
  bool is_kept = true;
  for (Index i = 0; i < count; ++i) {
    const std::byte* samples = static_cast<const std::byte*>(frames.data()) + i * bytes;
    state_->queue.count_frame();
    is_kept &= state_->lines ? state_->add_to_line(samples) : state_->add_to_cube(samples, bytes);
  }
  return is_kept;
}

void Live::finish() {
  // First, as it refuses a call from the handler.
  state_->queue.drain();
  state_->submit_last_lines();
  state_->queue.drain();
}

LiveCounts Live::counts() const { return state_->queue.counts(); }
const Products& Live::products() const { return state_->plan->products; }

Validation Live::validation() const {
  const std::scoped_lock lock(state_->running);
  return state_->runner->validation();
}

std::vector<std::string> Live::warnings() const {
  const std::scoped_lock lock(state_->running);
  return state_->runner->checks().warnings();
}

std::vector<Check> Live::checks() const {
  const std::scoped_lock lock(state_->running);
  return state_->runner->checks().checks();
}

}  // namespace centerburst
