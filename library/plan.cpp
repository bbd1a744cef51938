#include "centerburst/plan.hpp"

#include <cstring>

#include "core/error.hpp"
#include "library/arrays.hpp"
#include "library/host_run.hpp"
#include "library/plan_state.hpp"
#include "pipeline/correlation/registration.hpp"
#include "pipeline/memory_budget.hpp"
#include "pipeline/table_rows.hpp"

namespace centerburst {
namespace {

Layout layout_of(SampleFormat format, const Shape& shape) {
  return {format, {shape.begin(), shape.end()}};
}

Config for_processor(Config config, const Processor& processor) {
  config.run.set("backend", std::string(to_string(processor.kind())));
  config.run.set("threads",
                 processor.kind() == BackendKind::cuda ? OptionValue() : processor.threads());
  config.run.set("validate", "none");
  return config;
}

JobPlan plan_job(const Recipe& recipe, const Config& config, const ArrayInfo& input,
                 const Processor& processor) {
  const RecipeSources sources(recipe);
  JobPlan job(config, input, &sources);
  if (job.phase_feed.source)
    fail(ErrorKind::config,
         "write_phase cannot give a stored phase here. Run its reference with mertz.");
  if (!job.pending) return job;
  if (!recipe.moving_frames) {
    fail(ErrorKind::config,
         "the config has the motion measured, but the plan is made before there are frames. Give "
         "{}.",
         job.pending->remedy);
  }
  const NamedArray frames{"moving_frames", *recipe.moving_frames};
  frames.require_host_memory();
  frames.require_format(input.format);
  frames.require_shape(input.shape);
  const FrameSupply supply{
      .samples = [&](const Box& box) { return read_box(frames.array, input.shape, box); },
      .map = [&](const Feed& map, const Box& box) { return sources.read(map, box); },
      .advance = [](Index /*frames*/) {}};
  return {config, input, &sources,
          register_frames(job, supply,
                          {processor.kind(), processor.threads(), MemoryBudget(config.run).left(),
                           0, [&] { processor.make_current(); }})};
}

std::vector<double> coordinates_of(const Signal& signal) {
  std::vector<double> axis(signal.length);
  for (Index i = 0; i < signal.length; ++i) axis[i] = signal.coordinate(i);
  return axis;
}

Shape pixels_of(const Signal& signal) {
  return signal.is_averaged ? without_axis(signal.pixels, *signal.sweep_axis) : signal.pixels;
}

Layout values_of(const Signal& signal) {
  const Shape pixels = pixels_of(signal);
  return layout_of({SampleType::float32, signal.is_complex},
                   with_axis(pixels, std::ssize(pixels), signal.length));
}

Products describe_products(const JobPlan& job, const Pass& spectra) {
  const Signal& signal = job.spectra.output;
  Products products{};
  products.spectra = values_of(signal);
  products.flags = layout_of({SampleType::uint32}, pixels_of(signal));
  if (signal.zpd_level) products.zpd = layout_of({SampleType::int32}, spectra.all_zpds().extent);
  if (job.noise) products.noise = values_of(job.noise->output);
  if (job.phase) {
    products.phase = values_of(job.phase->output);
    products.phase_axis = coordinates_of(job.phase->output);
  }
  products.quantity = signal.quantity;
  products.units = signal.units;
  products.axis_name = signal.axis_name();
  products.axis_unit = signal.axis_unit();
  products.axis = coordinates_of(signal);
  if (signal.offsets) products.offsets = *signal.offsets;
  return products;
}

}  // namespace

ArrayInfo describe_input(const Layout& layout) {
  check_layout("the input", layout.format, layout.shape);
  if (layout.shape.empty() || layout.count() == 0)
    fail(ErrorKind::input, "the input needs at least one axis, and none of the length 0.");
  return {Shape(layout.shape), layout.format};
}

PlanState::PlanState(const Recipe& recipe, Config given, const ArrayInfo& array,
                     const Execution& execution)
    : processor(execution),
      config(for_processor(std::move(given), processor)),
      input(layout_of(array.format, array.shape)),
      job(plan_job(recipe, config, array, processor)) {
  make_tables(RecipeSources(recipe));
  spectra.emplace(prepare(job.spectra, array.shape));
  if (job.noise) noise.emplace(prepare(*job.noise, array.shape));
  if (job.phase) phase.emplace(prepare(*job.phase, array.shape));
  products = describe_products(job, *spectra);
}

Pass PlanState::prepare(const CubePlan& plan, const Shape& stored) const {
  Pass pass{plan, job.geometry, stored, make_backend(processor.kind(), config.run, plan), {}};
  const Memory memory = processor.kind() == BackendKind::cuda ? Memory::device : Memory::host;
  for (const TableLayout& layout : plan.program.tables)
    pass.tables.push_back({tables[layout.number].get(), Box::whole(layout.pixels), memory});
  return pass;
}

template <class T>
void PlanState::keep(const std::vector<T>& rows) {
  const Index bytes = std::ssize(rows) * size_of<T>;
  if (processor.kind() == BackendKind::cuda)
    return tables.push_back(cuda::allocate_on_device(bytes, rows.data()));
  std::memcpy(tables.emplace_back(allocate_pageable(bytes)).get(), rows.data(), bytes);
}

void PlanState::make_tables(const RecipeSources& sources) {
  while (tables.size() < job.tables.size()) {
    const TablePlan& table = job.tables[tables.size()];
    const Box pixels = Box::whole(table.layout.pixels);
    if (!table.plan) {
      keep(map_rows(table, job.geometry, pixels,
                    [&](const Box& box) { return sources.read(table.feed, box); }));
      continue;
    }
    const Pass pass = prepare(*table.plan, table.feed.stored);
    std::vector<float> values(volume(pixels.extent) * pass.plan.program.output_floats);
    std::vector<std::int32_t> zpd(volume(pass.all_zpds().extent));
    std::vector<std::uint32_t> flags(volume(pixels.extent));
    HostRun(pass, processor, config.run)
        .run(sources.at(*table.feed.source).data(), {values.data(), zpd.data(), flags.data()},
             [](double /*done*/) {});
    finish_source(pass.plan.program, {pixels, nullptr, 1, values.data(), zpd.data(), flags.data()});
    if (pass.plan.output.product == Product::zpd) {
      keep(zpd);
    } else {
      keep(values);
      keep(flags);
    }
  }
}

Plan::Plan(const Recipe& recipe, const Layout& input, const Execution& execution)
    : state_(std::make_shared<const PlanState>(recipe, read_recipe(recipe), describe_input(input),
                                               execution)) {}

const Layout& Plan::input() const { return state_->input; }
const Products& Plan::products() const { return state_->products; }
std::string Plan::config() const { return state_->config.resolved(); }
std::vector<std::string> Plan::warnings(std::int64_t zpd) const {
  return state_->job.spectra.warnings(std::clamp<Index>(zpd, 0, state_->job.geometry.samples - 1));
}

}  // namespace centerburst
