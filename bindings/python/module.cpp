// centerburst._core: the engine on arrays. The package around it allocates and finds the streams.

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <bit>

#include "bindings/cpp/array_plan.hpp"
#include "bindings/cpp/recipe_sources.hpp"
#include "bindings/python/arrays.hpp"
#include "centerburst/centerburst.hpp"
#include "core/stopwatch.hpp"

namespace centerburst::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

/// Another thread may hold the GIL for 5 ms, so taking it back more often would cost time.
constexpr double report_seconds = 0.05;

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const bool is_mistake = error.kind() == ErrorKind::config || error.kind() == ErrorKind::input;
    PyErr_SetString(is_mistake ? PyExc_ValueError : PyExc_RuntimeError, error.what());
  }
}

CudaStream to_stream(std::uintptr_t handle) { return std::bit_cast<CudaStream>(handle); }

void make_plan(PlanState* plan, const std::string& config,
               const std::map<std::string, Readable>& sources,
               const std::optional<Readable>& moving_frames, const Readable& kind,
               const std::vector<std::int64_t>& shape, BackendKind backend, int threads,
               Validate validate) {
  Recipe recipe{config};
  for (const auto& [name, array] : sources) recipe.sources.emplace(name, view(array));
  if (moving_frames) recipe.moving_frames = view(*moving_frames);
  const Layout layout{view(kind).format(), shape};
  const nb::gil_scoped_release unlocked;
  new (plan)
      PlanState(recipe, read_recipe(recipe), describe_input(layout), {backend, threads}, validate);
}

nb::dict layouts_of(const PlanState& plan) {
  nb::dict layouts;
  const auto add = [&](const char* name, const std::optional<Layout>& layout) {
    if (layout)
      layouts[name] =
          nb::make_tuple(nb::tuple(nb::cast(layout->shape)), dtype_name(layout->format));
  };
  const Products& products = plan.products;
  add("spectra", products.spectra);
  add("zpd", products.zpd);
  add("flags", products.flags);
  add("noise", products.noise);
  add("phase", products.phase);
  add("uncertainty", products.uncertainty);
  add("slips", products.slips);
  return layouts;
}

/// The digest of a run in device memory goes to the output of that name. Each result has its own,
/// so that its warnings can be read after later runs.
void run(const PlanState& plan, engine::Runner& runner, const Readable& samples,
         const std::map<std::string, Writable>& outputs, std::uintptr_t stream,
         nb::handle progress) {
  const auto find = [&](const char* name) {
    return outputs.contains(name) ? std::optional(view(outputs.at(name))) : std::nullopt;
  };
  const ConstArray input = view(samples);
  const Results results{
      view(outputs.at("spectra")), find("zpd"),  find("flags"), find("noise"), find("phase"),
      find("uncertainty"),         find("slips")};
  Stopwatch since_report;
  const auto report = [&](double fraction) {
    if (fraction < 1 && since_report.seconds() < report_seconds) return true;
    const nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!progress.is_none()) progress(fraction);
    since_report.lap();
    return true;
  };
  const auto digest = find("digest");
  const nb::gil_scoped_release unlocked;
  plan.run(runner, input, results, {to_stream(stream), report},
           digest ? static_cast<std::int32_t*>(digest->data()) : nullptr);
}

/// The warnings, and the checks as JSON.
using Findings = std::pair<std::vector<std::string>, std::string>;

Findings findings_in(const CheckList& checks) {
  return {checks.warnings(), checks.to_json().text()};
}

Findings findings_of(const PlanState& state, const Readable& words, const SampleNotes& notes) {
  const engine::Plan& plan = state.plan;
  const void* on_device = view(words).data();
  const nb::gil_scoped_release unlocked;
  const Digest digest = plan.empty_digest().read_from_device(on_device, plan.processor().gpu());
  return findings_in(
      plan.checks(digest, digest.census(plan.spectra().program.even_samples), notes));
}

void bind_plans(nb::module_& module) {
  nb::class_<Products>(module, "Products")
      .def_ro("quantity", &Products::quantity)
      .def_ro("units", &Products::units)
      .def_ro("axis_name", &Products::axis_name)
      .def_ro("axis_unit", &Products::axis_unit)
      .def_ro("axis", &Products::axis)
      .def_ro("phase_axis", &Products::phase_axis)
      .def_ro("offsets", &Products::offsets)
      .def_ro("rotations", &Products::rotations);
  const nb::class_<SampleNotes> notes(module, "SampleNotes");
  nb::class_<PlanState>(module, "Plan")
      .def("__init__", &make_plan, "config"_a, "sources"_a, "moving_frames"_a.none(), "kind"_a,
           "shape"_a, "backend"_a, "threads"_a, "validate"_a)
      .def_ro("products", &PlanState::products)
      .def("layouts", &layouts_of)
      .def("config", [](const PlanState& state) { return state.plan.config().resolved(); })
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
          nb::keep_alive<0, 1>(), nb::call_guard<nb::gil_scoped_release>())
      .def("run", &run, "runner"_a, "samples"_a, "outputs"_a, "stream"_a, "progress"_a.none());
  nb::class_<engine::Runner>(module, "Runner")
      .def("findings", [](const engine::Runner& runner) { return findings_in(runner.checks()); })
      .def("notes", &engine::Runner::notes, nb::rv_policy::copy)
      .def("validation",
           [](const engine::Runner& runner) { return to_json(runner.validation()).text(); });
}

void bind_matched_filter(nb::module_& module) {
  nb::class_<MatchedFilter>(module, "MatchedFilter")
      .def("__init__",
           [](MatchedFilter* filter, const Readable& reference, std::int64_t samples, bool circular,
              const std::string& window, BackendKind backend, int threads) {
             const ConstArray waveform = view(reference);
             const nb::gil_scoped_release unlocked;
             new (filter) MatchedFilter(waveform, samples, {circular, window}, {backend, threads});
           })
      .def("first_lag", &MatchedFilter::first_lag)
      .def("lags", &MatchedFilter::lags)
      .def("run", [](MatchedFilter& filter, const Readable& signals, const Writable& output,
                     std::uintptr_t stream) {
        const ConstArray from = view(signals);
        const Array to = view(output);
        const nb::gil_scoped_release unlocked;
        filter.run(from, to, to_stream(stream));
      });
}

void bind(nb::module_& module) {
  nb::register_exception_translator(translate);
  module.attr("version") = version;
  nb::enum_<BackendKind>(module, "Backend")
      .value("cpu", BackendKind::cpu)
      .value("cuda", BackendKind::cuda)
      .value("reference", BackendKind::reference);
  nb::enum_<Validate>(module, "Validate")
      .value("none", Validate::none)
      .value("sample", Validate::sample)
      .value("all", Validate::all);

  module.def("is_available", &is_available);
  module.def(
      "wait_for_default_stream", [] { cuda::wait_for(nullptr); },
      nb::call_guard<nb::gil_scoped_release>());
  nb::class_<DeviceArray>(module, "DeviceArray")
      .def(nb::init<std::vector<std::size_t>, const Readable&>())
      .def_ro("device", &DeviceArray::device)
      .def("share", &DeviceArray::share, nb::rv_policy::reference);
  bind_plans(module);
  bind_matched_filter(module);
}

}  // namespace
}  // namespace centerburst::python

NB_MODULE(_core, module) { centerburst::python::bind(module); }  // NOLINT: nanobind's own code
