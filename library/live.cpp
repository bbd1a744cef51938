#include "centerburst/live.hpp"

#include <cstring>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "kernels/cpu/streaming_copy.hpp"
#include "library/arrays.hpp"
#include "library/host_run.hpp"
#include "library/line_collector.hpp"
#include "library/live_queue.hpp"
#include "library/plan_state.hpp"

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

std::unique_ptr<const PlanState> plan_live(Recipe recipe, Layout stack, const LiveOptions& options,
                                           const Execution& execution) {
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
    recipe.overrides.emplace_back(options.sweeps > 1 ? "input={sweep_axis: 0, opd_axis: 1}"
                                                     : "input={opd_axis: 0}");
  }
  // In one tile, a pinned cube crosses the bus as it lies.
  if (execution.backend == BackendKind::cuda)
    recipe.overrides.insert(recipe.overrides.begin(),
                            fmt::format("run.tile_pixels={}", limits::tile_inputs));
  Config config = read_recipe(recipe);
  if (is_scan) check_scan(config, options);
  ArrayInfo input = describe_input(stack);
  input.is_deskewed = is_scan;
  return std::make_unique<const PlanState>(recipe, std::move(config), input, execution);
}

/// Zeroed, so that its pages are there before the first frame.
HostBuffer make_buffer(const PlanState& plan, const Layout& layout) {
  const Index bytes = layout.count() * layout.format.bytes();
  HostBuffer buffer = plan.spectra->backend->allocate(bytes);
  std::memset(buffer.get(), 0, bytes);
  return buffer;
}

/// Restores the samples of a cube or a line into buffers of its own.
class Restorer {
 public:
  explicit Restorer(const PlanState& plan)
      : plan_(plan),
        delivery_{0,
                  add(plan.products.spectra),
                  add(plan.products.flags),
                  add(plan.products.zpd),
                  add(plan.products.noise),
                  add(plan.products.phase),
                  0} {
    const auto add_run = [&](const std::optional<Pass>& pass, const Targets& targets) {
      if (pass)
        runs_.emplace_back(std::make_unique<HostRun>(*pass, plan.processor, plan.config.run),
                           targets);
    };
    add_run(plan.spectra, {target<float>(delivery_.spectra), target<std::int32_t>(delivery_.zpd),
                           target<std::uint32_t>(delivery_.flags)});
    add_run(plan.noise, {target<float>(delivery_.noise), nullptr, nullptr});
    add_run(plan.phase, {target<float>(delivery_.phase), nullptr, nullptr});
  }

  const Delivery& restore(const LiveQueue::Slot& slot) {
    plan_.processor.make_current();
    for (const auto& [run, targets] : runs_)
      run->run(slot.samples.get(), targets, [](double /*done*/) {});
    delivery_.number = slot.number;
    delivery_.delay_seconds = slot.since_complete.seconds();
    return delivery_;
  }

 private:
  ConstArray add(const Layout& layout) {
    return {buffers_.emplace_back(make_buffer(plan_, layout)).get(), layout.format, layout.shape};
  }
  std::optional<ConstArray> add(const std::optional<Layout>& layout) {
    return layout ? std::optional(add(*layout)) : std::nullopt;
  }
  template <class T>
  static T* target(const std::optional<ConstArray>& own) {
    return own ? static_cast<T*>(const_cast<void*>(own->data())) : nullptr;
  }

  const PlanState& plan_;
  std::vector<HostBuffer> buffers_;
  Delivery delivery_;
  std::vector<std::pair<std::unique_ptr<HostRun>, Targets>> runs_;
};

std::vector<LiveQueue::Slot> make_slots(const PlanState& plan, int queue) {
  std::vector<LiveQueue::Slot> slots;
  while (std::ssize(slots) <= queue) slots.push_back({make_buffer(plan, plan.input)});
  return slots;
}

}  // namespace

struct Live::State {
  State(const Recipe& recipe, const Layout& layout, const LiveOptions& options, Handler handler,
        const Execution& execution)
      : frame(layout),
        plan(plan_live(recipe, layout, options, execution)),
        frames_per_cube(options.frames * options.sweeps),
        restorer(*plan),
        queue(make_slots(*plan, options.queue), options.overflow,
              [this, deliver = std::move(handler)](const LiveQueue::Slot& slot) {
                deliver(restorer.restore(slot));
              }) {
    if (const Geometry& geometry = plan->job.geometry; geometry.frame_axis) {
      lines.emplace(*plan->job.spectra.program.gathers.front().flight, Shape(frame.shape),
                    geometry.opd_axis - 1, frame.format);
    }
  }

  bool add_to_line(const std::byte* samples) {
    if (!lines->add(samples)) return true;
    LiveQueue::Slot* slot = queue.claim();
    if (slot == nullptr) return false;
    lines->collect(slot->samples.get());
    queue.submit();
    return true;
  }

  bool add_to_cube(const std::byte* samples, Index bytes) {
    if (filled == 0) filling = queue.claim();
    if (filling != nullptr)
      cpu::streaming_copy(filling->samples.get() + filled * bytes, samples, bytes);
    filled = (filled + 1) % frames_per_cube;
    if (filled == 0 && filling != nullptr) queue.submit();
    return filling != nullptr;
  }

  Layout frame;
  std::unique_ptr<const PlanState> plan;
  Index frames_per_cube;
  Restorer restorer;
  /// Only for a scan.
  std::optional<LineCollector> lines;
  /// Null while a cube is dropped.
  LiveQueue::Slot* filling = nullptr;
  Index filled = 0;
  /// Last, so that its thread ends first.
  LiveQueue queue;
};

Live::Live(const Recipe& recipe, const Layout& frame, const LiveOptions& options, Handler handler,
           const Execution& execution) {
  if (!handler) fail(ErrorKind::config, "the handler is an empty function.");
  state_ = std::make_unique<State>(recipe, frame, options, std::move(handler), execution);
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

void Live::finish() { state_->queue.drain(); }
LiveCounts Live::counts() const { return state_->queue.counts(); }
const Products& Live::products() const { return state_->plan->products; }

}  // namespace centerburst
