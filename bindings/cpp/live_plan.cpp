#include "bindings/cpp/live_plan.hpp"

#include <cstring>

#include "bindings/cpp/arrays.hpp"
#include "bindings/cpp/recipe_sources.hpp"
#include "core/error.hpp"
#include "pipeline/live/sweep_sources.hpp"
#include "stages/motion.hpp"

namespace centerburst {
namespace {

constexpr int most_queued = 1 << 16;

const Options* scan_in(const Config& config) { return config.instrument.find_source("scan"); }

void check_scan(const Options& scan, const LiveOptions& options) {
  if (options.frames != 0 || options.sweeps != 1 || options.deliver != Deliver::cubes)
    fail(ErrorKind::config,
         "a push-broom scan has no cubes. Leave frames, sweeps and deliver as they are.");
  if (scan.get<Index>("frame_axis") != 0) scan.reject("frame_axis", "must be 0 for live frames.");
  if (!scan.find<double>("columns_per_frame") || scan.find_source("offsets") != nullptr)
    scan.reject("needs columns_per_frame as a number, and no offsets, for live frames.");
}

/// Those of a cube. Sweeps that are delivered as they come take turns across the cubes too.
Index sweeps_for(const Config& config, const LiveOptions& options) {
  const Index directions = config.input.find<Index>("sweep_directions").value_or(1);
  if (options.deliver == Deliver::cubes || options.sweeps % directions == 0) return options.sweeps;
  if (options.sweeps == 1) return directions;
  fail(ErrorKind::config, "sweeps is {}, and must be even for two directions to take turns.",
       options.sweeps);
}

/// Those that a line is made from, once they are deskewed. `stack` has any number.
Index frames_per_line(const Config& config, const Layout& stack) {
  const Geometry geometry(describe_input(stack), config.input, config.instrument);
  const Options& assemble = config.stages[find_stage(config.stages, "assemble")].options;
  const auto speed = scan_in(config)->get<double>("columns_per_frame");
  return 2 + 2 * Index{Flight::margin_at(speed, geometry.samples, read_interpolation(assemble))};
}

/// With the axes of a stack of the camera's frames.
Config config_for(Recipe recipe, const Camera& camera) {
  const Config given = read_recipe(recipe);
  const LiveOptions& options = camera.options;
  if (const Options* scan = scan_in(given)) {
    check_scan(*scan, options);
  } else if (options.frames < 2 || options.sweeps < 1) {
    fail(ErrorKind::config,
         "a staring camera needs frames of at least 2, and sweeps of at least 1.");
  } else if (sweeps_for(given, options) != options.sweeps) {
    given.input.reject("sweep_directions",
                       "cannot change while sweeps are delivered. Make a new Live.");
  } else {
    const bool has_sweeps = options.sweeps > 1;
    recipe.overrides.emplace_back(has_sweeps ? "input.sweep_axis=0" : "input.sweep_axis=");
    recipe.overrides.emplace_back(has_sweeps ? "input.opd_axis=1" : "input.opd_axis=0");
    if (!has_sweeps) recipe.overrides.emplace_back("input.sweep_directions=");
  }
  // The unpacked type does not tell where the pixels clip, in the frames or in the views.
  if (options.packing != Packing::none && !given.instrument.find<double>("saturation_level"))
    recipe.overrides.emplace_back("instrument.saturation_level=4095");
  return read_recipe(recipe);
}

ArrayInfo stack_for(const Config& config, const Camera& camera) {
  const bool is_scan = scan_in(config) != nullptr;
  Layout stack = camera.frame;
  stack.shape.insert(stack.shape.begin(), is_scan ? 2 : camera.options.frames);
  if (camera.options.sweeps > 1) stack.shape.insert(stack.shape.begin(), camera.options.sweeps);
  if (is_scan) stack.shape.front() = frames_per_line(config, stack);
  ArrayInfo input = describe_input(stack);
  input.is_deskewed = is_scan;
  return input;
}

}  // namespace

Camera::Camera(const Recipe& recipe, Layout layout, const LiveOptions& given,
               const Execution& processor, Validate mode)
    : frame(std::move(layout)), options(given), execution(processor), validate(mode) {
  check_layout("a frame", frame.format, frame.shape);
  if (frame.count() == 0) fail(ErrorKind::input, "a frame cannot have an axis of the length 0.");
  if (options.queue < 1 || options.queue > most_queued)
    fail(ErrorKind::config, "queue is {}, and must be 1 to {}.", options.queue, most_queued);
  if (options.overflow != Overflow::block && options.overflow != Overflow::drop)
    fail(ErrorKind::config, "overflow must be block or drop.");
  if (options.deliver < Deliver::cubes || options.deliver > Deliver::running_mean)
    fail(ErrorKind::config, "deliver must be cubes, sweeps or running_mean.");
  options.sweeps = sweeps_for(read_recipe(recipe), options);
}

bool operator==(const Layout& a, const Layout& b) {
  return a.format == b.format && a.shape == b.shape;
}

bool operator==(const Products& a, const Products& b) {
  // Live frames have no offsets or rotations.
  const auto parts = [](const Products& own) {
    return std::tie(own.spectra, own.flags, own.zpd, own.noise, own.phase, own.uncertainty,
                    own.slips, own.quantity, own.units, own.axis_name, own.axis_unit, own.axis,
                    own.phase_axis);
  };
  return parts(a) == parts(b);
}

HostBuffer make_live_buffer(const PlanState& plan, Index bytes) {
  HostBuffer buffer = plan.plan.backend(plan.plan.spectra()).allocate(bytes);
  std::memset(buffer.get(), 0, bytes);
  return buffer;
}

ResultBuffers::ResultBuffers(const PlanState& plan)
    : products_(plan.products),
      results_{add(plan, products_.spectra).value(),
               add(plan, products_.zpd),
               add(plan, products_.flags),
               add(plan, products_.noise),
               add(plan, products_.phase),
               add(plan, products_.uncertainty),
               add(plan, products_.slips)} {}

std::optional<Array> ResultBuffers::add(const PlanState& plan,
                                        const std::optional<Layout>& layout) {
  if (!layout) return std::nullopt;
  buffers_.push_back(make_live_buffer(plan, layout->count() * layout->format.bytes()));
  return Array(buffers_.back().get(), layout->format, layout->shape);
}

LivePlan::LivePlan(const Recipe& recipe, const Camera& camera, Use use) {
  Config config = config_for(recipe, camera);
  ArrayInfo stack = stack_for(config, camera);
  const auto add_variant = [&](const RecipeSources& sources) {
    variants_.push_back({std::make_unique<const PlanState>(
        config, stack, sources, camera.execution, camera.validate, PlanExtras{.use = use})});
  };
  if (camera.options.deliver != Deliver::sweeps || camera.options.sweeps == 1) {
    add_variant(RecipeSources(recipe));
    return;
  }
  const Config of_cube = config;
  const ChainSet cube(of_cube, stack, RecipeSources(recipe));
  config.input.set("sweep_directions", Index{1});
  stack.shape.front() = 1;
  for (Index sweep = 0; sweep < sweep_period(cube); ++sweep) {
    NamedSources parts;
    for (const auto& [name, fit] : cube.fits)
      parts[name] =
          part_for_sweep(cube, fit, std::make_shared<ArraySource>(recipe.sources.at(name)), sweep);
    add_variant(RecipeSources(recipe, parts));
  }
}

void LivePlan::make_runners(const LivePlan* earlier) {
  std::shared_ptr<const ResultBuffers> buffers =
      earlier != nullptr ? earlier->variants_.front().buffers : nullptr;
  for (Variant& variant : variants_) {
    if (!buffers || buffers->products() != variant.plan->products)
      buffers = std::make_shared<const ResultBuffers>(*variant.plan);
    variant.buffers = buffers;
    variant.runner = variant.plan->make_runner(Memory::host);
  }
}

void require_same_frames(const PlanState& earlier, const PlanState& later) {
  const auto speed_in = [](const PlanState& state) {
    const Options* scan = scan_in(state.plan.config());
    return scan != nullptr ? scan->find<double>("columns_per_frame") : std::nullopt;
  };
  if (speed_in(earlier) != speed_in(later) || earlier.input != later.input ||
      earlier.plan.geometry().opd_axis != later.plan.geometry().opd_axis) {
    fail(ErrorKind::config,
         "a scan's speed, axes and interpolation decide how its frames are collected, and cannot "
         "change. Make a new Live.");
  }
}

}  // namespace centerburst
