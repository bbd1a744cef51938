#include "bindings/python/plans.hpp"

#include "bindings/python/contents.hpp"
#include "bindings/python/recipes.hpp"
#include "core/stopwatch.hpp"

namespace centerburst::python {
namespace {

std::optional<Array> find_output(const Outputs& outputs, const char* name) {
  return outputs.contains(name) ? std::optional(view(outputs.at(name))) : std::nullopt;
}

/// `origin` and `verdicts` are for a block of a larger cube.
void make_plan(PlanState* plan, const PythonRecipe& recipe, const Readable& kind,
               const std::vector<Index>& shape, const Execution& execution, Validate validate,
               const std::optional<Readable>& moving_frames, const std::vector<Index>& origin,
               const std::vector<nb::bytes>& verdicts) {
  ArrayInfo input = describe_like(kind, shape);
  input.origin = Shape(origin);
  AllVerdicts decided;
  for (const nb::bytes& bytes : verdicts) {
    std::vector<SweepVerdict>& own = decided.emplace_back(bytes.size() / sizeof(SweepVerdict));
    std::copy_n(bytes.c_str(), own.size() * sizeof(SweepVerdict),
                reinterpret_cast<char*>(own.data()));
  }
  const auto frames = moving_frames ? std::optional(view(*moving_frames)) : std::nullopt;
  const nb::gil_scoped_release unlocked;
  new (plan) PlanState(recipe.config(), input, recipe.sources(), execution, validate,
                       {frames, std::move(decided)});
}

nb::dict layouts_of(const Products& products) {
  nb::dict layouts;
  for_each_part(products, [&](const char* name, const std::optional<Layout>& layout) {
    if (layout) layouts[name] = nb::make_tuple(to_tuple(layout->shape), dtype_name(layout->format));
  });
  return layouts;
}

/// The digest of a run in device memory goes to the output of that name. Each result has its own,
/// so that its warnings can be read after later runs.
void run_plan(const PlanState& plan, engine::Runner& runner, const Readable& samples,
              const Outputs& outputs, std::uintptr_t stream, nb::handle progress) {
  const ConstArray input = view(samples);
  const Results results = results_in(outputs);
  Stopwatch since_report;
  const auto report = [&](double fraction) {
    if (fraction < 1 && since_report.seconds() < report_seconds) return true;
    report_progress(progress, fraction);
    since_report.lap();
    return true;
  };
  const auto digest = find_output(outputs, "digest");
  const nb::gil_scoped_release unlocked;
  plan.run(runner, input, results, {to_stream(stream), report},
           digest ? static_cast<std::int32_t*>(digest->data()) : nullptr);
}

Findings findings_of(const PlanState& state, const Readable& words, const SampleNotes& notes) {
  const engine::Plan& plan = state.plan;
  const void* on_device = view(words).data();
  const nb::gil_scoped_release unlocked;
  const Digest digest = plan.empty_digest().read_from_device(on_device, plan.processor().gpu());
  return findings_in(
      plan.checks(digest, digest.census(plan.spectra().program.even_samples), notes));
}

}  // namespace

Results results_in(const Outputs& outputs) {
  const auto find = [&](const char* name) { return find_output(outputs, name); };
  return {view(outputs.at("spectra")), find("zpd"),  find("flags"), find("noise"), find("phase"),
          find("uncertainty"),         find("slips")};
}

void report_progress(nb::handle progress, double fraction) {
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  if (!progress.is_none()) progress(fraction);
}

Findings findings_in(const CheckList& checks) {
  return {checks.warnings(), checks.to_json().text()};
}

ArrayInfo describe_like(const Readable& kind, const std::vector<Index>& shape) {
  return describe_input({view(kind).format(), shape});
}

void bind_plans(nb::module_& module) {
  nb::class_<Execution>(module, "Execution").def(nb::init<BackendKind, int>());
  nb::class_<Products>(module, "Products")
      .def_ro("quantity", &Products::quantity)
      .def_ro("units", &Products::units)
      .def_ro("axis_name", &Products::axis_name)
      .def_ro("axis_unit", &Products::axis_unit)
      .def_ro("axis", &Products::axis)
      .def_ro("phase_axis", &Products::phase_axis)
      .def_ro("offsets", &Products::offsets)
      .def_ro("rotations", &Products::rotations)
      .def("layouts", &layouts_of);
  nb::class_<engine::Plan>(module, "Stages")
      .def("products", &describe_products)
      .def("config", [](const engine::Plan& plan) { return plan.config().resolved(); })
      .def("opd_axis", [](const engine::Plan& plan) { return plan.geometry().opd_axis; })
      .def("contents", &describe_array_contents);
  const nb::class_<SampleNotes> notes(module, "SampleNotes");
  nb::class_<PlanState>(module, "Plan")
      .def("__init__", &make_plan, "recipe"_a, "kind"_a, "shape"_a, "execution"_a, "validate"_a,
           "moving_frames"_a.none(), "origin"_a, "verdicts"_a)
      .def_ro("stages", &PlanState::plan)
      .def("digest_words",
           [](const PlanState& state) {
             return state.plan.empty_digest().device_bytes() / size_of<std::int32_t>;
           })
      .def("advice", &PlanState::advice)
      .def("findings_of", &findings_of)
      .def(
          "make_runner",
          [](const PlanState& plan, bool is_on_device) {
            return plan.make_runner(is_on_device ? Memory::device : Memory::host);
          },
          nb::keep_alive<0, 1>(), WithoutGil())
      .def("run", &run_plan, "runner"_a, "samples"_a, "outputs"_a, "stream"_a, "progress"_a.none());
  nb::class_<engine::Runner>(module, "Runner")
      .def("findings", [](const engine::Runner& runner) { return findings_in(runner.checks()); })
      .def("notes", &engine::Runner::notes, nb::rv_policy::copy)
      .def("validation",
           [](const engine::Runner& runner) { return to_json(runner.validation()).text(); });
}

}  // namespace centerburst::python
