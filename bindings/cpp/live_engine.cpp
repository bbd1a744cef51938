#include "bindings/cpp/live_engine.hpp"

#include <sys/resource.h>

#include <future>

#include "bindings/cpp/arrays.hpp"
#include "centerburst/flags.hpp"
#include "core/error.hpp"
#include "pipeline/live/cube_collector.hpp"
#include "pipeline/live/scan_collector.hpp"

namespace centerburst {
namespace {

std::shared_ptr<const LivePlan> first_plan(const Recipe& recipe, const Camera& camera) {
  auto plan = std::make_shared<LivePlan>(recipe, camera, Use::live_frames);
  plan->make_runners(nullptr);
  return plan;
}

/// On a thread of its own, so that the caller's keeps its priority and its GPU.
template <class Work>
void aside(const Processor& processor, const Work& work) {
  std::async(std::launch::async, [&] {
    processor.make_current();
    work();
  }).get();
}

std::shared_ptr<const LivePlan> later_plan(const Recipe& recipe, const Camera& camera,
                                           const LivePlan& earlier) {
  const Processor& processor = earlier.first().plan.processor();
  std::shared_ptr<LivePlan> plan;
  aside(processor, [&] {
    // On Linux this concerns one thread and those that it starts. The frames come first.
    constexpr int courtesy = 10;
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + courtesy);
    plan = std::make_shared<LivePlan>(recipe, camera, Use::live_update);
  });
  require_same_frames(earlier.first(), plan->first());
  aside(processor, [&] { plan->make_runners(&earlier); });
  return plan;
}

/// In a stack of a camera's buffers, which may have any type.
Index count_buffers(const NamedArray& stack, Index buffer_bytes) {
  const std::span shape = stack.array.shape();
  Index bytes = stack.array.format().bytes();
  for (auto axis = shape.rbegin(); axis != shape.rend() && bytes < buffer_bytes; ++axis)
    bytes *= *axis;
  if (bytes != buffer_bytes) {
    fail(ErrorKind::input,
         "a frame is {} of {}, and its last axes must hold the {} bytes of the camera's buffer. "
         "Check packing, row_pitch and header_rows.",
         to_string(Shape(shape)), to_string(stack.array.format()), buffer_bytes);
  }
  return stack.bytes() / buffer_bytes;
}

}  // namespace

LiveEngine::LiveEngine(const Recipe& recipe, Camera camera, Live::Handler handler)
    : camera_(std::move(camera)),
      format_(camera_.frame, camera_.options),
      counter_(camera_.options),
      plans_(first_plan(recipe, camera_)),
      handler_(std::move(handler)),
      last_plan_(plans_.latest()),
      queue_(std::make_unique<LiveQueue>(
          make_slots(), [this] { return plans_.reserve(); },
          [this](LiveSlot& slot) { return consume(slot); })) {
  collector_ = make_collector();
  const LiveOptions& options = camera_.options;
  if (options.deliver != Deliver::running_mean) return;
  const Index sweep_bytes = options.frames * format_.frame_bytes();
  mean_.emplace(make_live_buffer(last_plan_->first(), options.sweeps * sweep_bytes), options.sweeps,
                sweep_bytes);
}

LiveEngine::~LiveEngine() {
  try {
    require_health();
    collector_->finish();
  } catch (...) {
    // After a failure nothing more is delivered, and only `push` and `finish` can report it.
  }
}

std::vector<LiveSlot> LiveEngine::make_slots() const {
  const PlanState& plan = last_plan_->first();
  // A scan has no cubes, and its plan takes the readings of a line.
  const Index frames = CubeCollector::frames_per_slot(camera_.options);
  const Index bytes = (frames > 0 ? frames : plan.input.shape.front()) * format_.frame_bytes();
  std::vector<LiveSlot> slots;
  while (std::ssize(slots) <= camera_.options.queue)
    slots.push_back({make_live_buffer(plan, bytes), std::vector<bool>(frames)});
  return slots;
}

std::unique_ptr<FrameCollector> LiveEngine::make_collector() const {
  const engine::Plan& plan = last_plan_->first().plan;
  if (!plan.geometry().frame_axis)
    return std::make_unique<CubeCollector>(format_, camera_.options, *queue_);
  LineCollector lines(*plan.spectra().program.gathers.front().flight, Shape(camera_.frame.shape),
                      plan.geometry().opd_axis - 1, camera_.frame.format);
  return std::make_unique<ScanCollector>(format_, std::move(lines), camera_.options.overflow,
                                         *queue_);
}

void LiveEngine::require_health() const {
  if (queue_.is_inherited())
    fail(ErrorKind::config, "a Live stays in the process that made it. Make one after the fork.");
  queue_->check();
}

Index LiveEngine::count_frames(const ConstArray& frames) const {
  const NamedArray named{"a frame", frames};
  named.require_host_memory();
  if (!format_.is_plain()) return count_buffers(named, format_.buffer_bytes());
  named.require_format(camera_.frame.format);
  return volume(Shape(named.require_last_axes(camera_.frame.shape)));
}

bool LiveEngine::push(const ConstArray& frames, std::span<const FrameStamp> stamps) {
  const Index count = count_frames(frames);
  if (!stamps.empty() && std::ssize(stamps) != count)
    fail(ErrorKind::input, "the stamps must be one for each frame: {}, and not {}.", count,
         stamps.size());
  require_health();
  // So that a wrong number refuses the whole stack.
  FrameCounter trial = counter_;
  for (FrameStamp stamp : stamps) trial.count(stamp);

  bool is_kept = true;
  for (Index i = 0; i < count; ++i) {
    FrameStamp stamp = stamps.empty() ? FrameStamp() : stamps[i];
    const auto [lost, is_reset, is_early] = counter_.count(stamp);
    queue_->count_frame(lost);
    if (is_early) continue;
    if (is_reset) collector_->abandon_cube();
    is_kept &= collector_->add(
        static_cast<const std::byte*>(frames.data()) + i * format_.buffer_bytes(), stamp, lost);
  }
  return is_kept;
}

void LiveEngine::abandon_sweep(std::optional<Index> next_frame) {
  require_health();
  counter_.restart(next_frame);
  collector_->abandon_sweep();
}

void LiveEngine::abandon_cube(std::optional<Index> next_frame) {
  require_health();
  counter_.restart(next_frame);
  collector_->abandon_cube();
}

void LiveEngine::finish() {
  require_health();
  if (!collector_->finish()) counter_.restart({});
  counter_.pause();
  queue_->drain();
}

Index LiveEngine::update(const Recipe& recipe) {
  const std::scoped_lock lock(updating_);
  return plans_.add(later_plan(recipe, camera_, *plans_.latest()));
}

bool LiveEngine::consume(LiveSlot& slot) {
  if (mean_ && !mean_->add(slot)) return false;
  if (!mean_ && slot.lost_frames > 0) fill_gaps(slot, format_.frame_bytes());
  restore(plans_.take(slot.recipe), slot);
  const ResultBuffers& buffers = *last_variant().buffers;
  const Results& results = buffers.results();
  handler_({slot.number, results.spectra, *results.flags, results.zpd, results.noise, results.phase,
            slot.since_complete.seconds(), results.uncertainty, results.slips,
            mean_ ? mean_->first_frame() : slot.first_frame, slot.last_frame, slot.lost_frames,
            slot.sweep, slot.recipe, &buffers.products()});
  return true;
}

void LiveEngine::restore(std::shared_ptr<const LivePlan> recipe, const LiveSlot& slot) {
  const std::scoped_lock lock(running_);
  last_plan_.swap(recipe);
  last_sweep_ = slot.sweep;
  last_lost_frames_ = slot.lost_frames;
  is_last_mean_broken_ = mean_ && mean_->is_broken(slot);
  const bool has_gap = slot.lost_frames > 0 || is_last_mean_broken_;
  const auto& [plan, runner, buffers] = last_variant();
  plan->plan.processor().make_current();
  const Results& results = buffers->results();
  try {
    plan->run(*runner,
              {mean_ ? mean_->cube() : slot.samples.get(), plan->input.format, plan->input.shape},
              results, {});
  } catch (const Error& error) {
    // A gap explains a failed check, and is to cost no more than its own cube.
    if (error.kind() != ErrorKind::check || !has_gap) throw;
  }
  if (!has_gap) return;
  auto* flags = static_cast<std::uint32_t*>(results.flags->data());
  for (std::uint32_t& own : std::span(flags, plan->products.flags.count())) own |= flag::gap;
}

Validation LiveEngine::validation() const {
  const std::scoped_lock lock(running_);
  return last_variant().runner->validation();
}

CheckList LiveEngine::checks() const {
  const std::scoped_lock lock(running_);
  CheckList checks;
  if (const Index lost = last_lost_frames_; lost > 0) {
    checks.advise(fmt::format(
        "{} {} lost, so all pixels have the flag gap. Check the camera's link and its buffers.",
        lost, lost == 1 ? "frame was" : "frames were"));
  }
  if (is_last_mean_broken_)
    checks.advise(
        "the running mean still has sweeps from before an update or a long gap, so all pixels have "
        "the flag gap.");
  checks += last_variant().runner->checks();
  return checks;
}

}  // namespace centerburst
