#include "bindings/cpp/array_plan.hpp"

#include <algorithm>
#include <array>
#include <thread>

#include "bindings/cpp/arrays.hpp"
#include "bindings/cpp/execution.hpp"
#include "core/error.hpp"

namespace centerburst {
namespace {

Layout layout_of(SampleFormat format, const Shape& shape) {
  return {format, {shape.begin(), shape.end()}};
}

ArraySource frames_to_measure(const std::optional<ConstArray>& given, const engine::Plan& plan) {
  if (!given) {
    fail(ErrorKind::config,
         "the config has the motion measured, but the plan is made before there are frames. Give "
         "{}.",
         plan.pending_motion()->remedy);
  }
  const NamedArray frames{"moving_frames", *given};
  frames.require_host_memory();
  frames.require_format(plan.input().format);
  frames.require_shape(plan.input().shape);
  return ArraySource(frames.array);
}

Layout values_of(const Chain& chain) {
  return layout_of({SampleType::float32, chain.output.is_complex}, chain.output.result_shape());
}

/// The pixels that have a ZPD, with all their sweeps.
Shape zpd_pixels(const Chain& spectra) {
  return spectra.own_zpds(Box::whole(spectra.output.pixels)).extent;
}

/// Checks the arrays of one call, each against its layout and against those before it.
class CallCheck {
 public:
  CallCheck(BackendKind backend, Memory memory) : backend_(backend), memory_(memory) {}

  void add(const NamedArray& named, const Layout& layout) {
    if (named.array.memory() != memory_) {
      fail(ErrorKind::input, "{} must lie in {} memory, for which the runner was made.", named.name,
           memory_ == Memory::host ? "host" : "device");
    }
    named.check_memory(backend_);
    named.require_format(layout.format);
    named.require_shape(layout.shape);
    auto place = seen_.begin();
    for (; *place; ++place) named.require_apart_from(**place);
    place->emplace(named);
  }

  void add(std::string_view name, const std::optional<Array>& array,
           const std::optional<Layout>& layout) {
    if (array && !layout) fail(ErrorKind::input, "the plan gives no {}. Leave it out.", name);
    if (array) add({name, *array}, *layout);
  }

 private:
  BackendKind backend_;
  Memory memory_;
  std::array<std::optional<NamedArray>, 8> seen_;
};

}  // namespace

Config configured(Config config, const Execution& execution, Validate validate) {
  apply_execution(execution, config.run);
  if (validate != Validate::none && validate != Validate::sample && validate != Validate::all)
    fail(ErrorKind::config, "validate must be none, sample or all.");
  config.run.set("validate", std::string(to_string(validate)));
  return config;
}

Products describe_products(const engine::Plan& plan) {
  const Signal& signal = plan.spectra().output;
  Products products{};
  products.spectra = values_of(plan.spectra());
  products.flags = layout_of({SampleType::uint32}, signal.result_pixels());
  if (signal.zpd_level) products.zpd = layout_of({SampleType::int32}, zpd_pixels(plan.spectra()));
  if (const Chain* noise = plan.find_result(Part::noise)) products.noise = values_of(*noise);
  if (const Chain* uncertainty = plan.find_result(Part::uncertainty))
    products.uncertainty = values_of(*uncertainty);
  if (plan.records_slips())
    products.slips = layout_of({SampleType::float32}, {plan.surveyed_sweeps()});
  if (const Chain* phase = plan.find_result(Part::phase)) {
    products.phase = values_of(*phase);
    products.phase_axis = phase->output.coordinates();
  }
  products.quantity = signal.quantity;
  products.units = signal.units;
  products.axis_name = signal.axis_name();
  products.axis_unit = signal.axis_unit();
  products.axis = signal.coordinates();
  if (signal.motion) {
    products.offsets = signal.motion->offsets;
    products.rotations = signal.motion->rotations;
  }
  return products;
}

ArraySink sink_for(const engine::Plan& plan, const Results& results) {
  ArraySink sink;
  const auto add_values = [&](Part part, const std::optional<Array>& array) {
    if (!array) return;
    const Chain& chain = *plan.find_result(part);
    sink.add(part, array->data(), chain.output.pixels, chain.program.output_bytes());
  };
  add_values(Part::spectra, results.spectra);
  add_values(Part::noise, results.noise);
  add_values(Part::phase, results.phase);
  add_values(Part::uncertainty, results.uncertainty);
  if (results.slips)
    sink.add(Part::slips, results.slips->data(), {plan.surveyed_sweeps()}, size_of<float>);
  const Chain& spectra = plan.spectra();
  if (results.flags)
    sink.add(Part::flags, results.flags->data(), spectra.output.pixels, size_of<std::uint32_t>);
  if (results.zpd)
    sink.add(Part::zpd, results.zpd->data(), zpd_pixels(spectra), size_of<std::int32_t>);
  return sink;
}

ArrayInfo describe_input(const Layout& layout) {
  check_layout("the input", layout.format, layout.shape);
  if (layout.shape.empty() || layout.count() == 0)
    fail(ErrorKind::input, "the input needs at least one axis, and none of the length 0.");
  return {Shape(layout.shape), layout.format};
}

PlanState::PlanState(Config config, const ArrayInfo& array, const SourceCatalog& sources,
                     const Execution& execution, Validate validate,
                     const std::optional<ConstArray>& moving_frames, AllVerdicts verdicts)
    : plan(configured(std::move(config), execution, validate), array, sources),
      input(layout_of(array.format, array.shape)) {
  if (const Chain* phase = plan.find_result(Part::phase); phase != nullptr && phase->source)
    fail(ErrorKind::config,
         "write_phase cannot give a stored phase here. Run its reference with mertz.");
  const Processor processor = processor_here(execution.backend, plan.config().run);
  if (plan.pending_motion())
    plan.measure_motion(frames_to_measure(moving_frames, plan), sources, processor);
  plan.fit({processor, ArraySource({nullptr, Box::whole(array.shape)}, array.format).storage()});
  if (!verdicts.empty()) plan.adopt_verdicts(std::move(verdicts));
  plan.restore_sources();
  for (const Chain& chain : plan.results()) std::ignore = plan.backend(chain);
  products = describe_products(plan);
}

std::unique_ptr<engine::Runner> PlanState::make_runner(Memory memory) const {
  if (memory != Memory::host &&
      (memory != Memory::device || plan.processor().kind() != BackendKind::cuda))
    fail(ErrorKind::config, "a runner for device memory needs a plan with the cuda backend.");
  require_current(plan.processor());
  auto runner = std::make_unique<engine::Runner>(plan, memory);
  for (const Chain& chain : plan.results()) runner->reserve(chain);
  return runner;
}

std::vector<std::string> PlanState::advice(Index zpd) const {
  return plan.spectra().warnings(
      std::clamp<Index>(zpd, 0, plan.spectra().program.even_samples - 1));
}

void PlanState::run(engine::Runner& runner, const ConstArray& samples, const Results& results,
                    const RunOptions& options, std::int32_t* digest) const {
  require_current(plan.processor());
  CallCheck arrays(plan.processor().kind(), runner.memory());
  arrays.add({"the input", samples}, input);
  arrays.add({"spectra", results.spectra}, products.spectra);
  if (results.flags) arrays.add({"flags", *results.flags}, products.flags);
  arrays.add("zpd", results.zpd, products.zpd);
  arrays.add("noise", results.noise, products.noise);
  arrays.add("phase", results.phase, products.phase);
  arrays.add("uncertainty", results.uncertainty, products.uncertainty);
  arrays.add("slips", results.slips, products.slips);

  const bool reports = options.on_progress && runner.memory() == Memory::host;
  const auto report = [&options](double fraction) {
    if (!options.on_progress(fraction)) fail(ErrorKind::cancelled, "the run was cancelled.");
  };
  engine::RunSettings settings{.stream = options.stream, .digest = digest};
  if (reports) {
    settings.monitor.on_progress = [&report, caller = std::this_thread::get_id()](
                                       std::string_view /*activity*/, double fraction) {
      if (fraction < 1 && std::this_thread::get_id() == caller) report(fraction);
    };
  }
  ArraySink sink = sink_for(plan, results);
  runner.run(ArraySource(samples), sink, settings);
  if (plan.stops_at_failed_check()) runner.checks(digest).require_none_failed();
  if (reports) report(1);
}

}  // namespace centerburst
