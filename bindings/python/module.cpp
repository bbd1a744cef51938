// centerburst._core: the library as it is. The package around it allocates and finds the streams.

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <bit>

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

void make_plan(Plan* plan, const std::string& config,
               const std::map<std::string, Readable>& sources,
               const std::optional<Readable>& moving_frames, const Readable& kind,
               const std::vector<std::int64_t>& shape, BackendKind backend, int threads) {
  Recipe recipe{config};
  for (const auto& [name, array] : sources) recipe.sources.emplace(name, view(array));
  if (moving_frames) recipe.moving_frames = view(*moving_frames);
  const Layout layout{view(kind).format(), shape};
  const nb::gil_scoped_release unlocked;
  new (plan) Plan(recipe, layout, {backend, threads});
}

nb::dict layouts_of(const Plan& plan) {
  nb::dict layouts;
  const auto add = [&](const char* name, const std::optional<Layout>& layout) {
    if (layout)
      layouts[name] =
          nb::make_tuple(nb::tuple(nb::cast(layout->shape)), dtype_name(layout->format));
  };
  const Products& products = plan.products();
  add("spectra", products.spectra);
  add("zpd", products.zpd);
  add("flags", products.flags);
  add("noise", products.noise);
  add("phase", products.phase);
  return layouts;
}

void run(Runner& runner, const Readable& samples, const std::map<std::string, Writable>& outputs,
         std::uintptr_t stream, nb::handle progress) {
  const auto find = [&](const char* name) {
    return outputs.contains(name) ? std::optional(view(outputs.at(name))) : std::nullopt;
  };
  const ConstArray input = view(samples);
  const Results results{view(outputs.at("spectra")), find("zpd"), find("flags"), find("noise"),
                        find("phase")};
  Stopwatch since_report;
  const auto report = [&](double fraction) {
    if (fraction < 1 && since_report.seconds() < report_seconds) return true;
    const nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!progress.is_none()) progress(fraction);
    since_report.lap();
    return true;
  };
  const nb::gil_scoped_release unlocked;
  runner.run(input, results, {to_stream(stream), report});
}

void bind_plans(nb::module_& module) {
  nb::class_<Products>(module, "Products")
      .def_ro("quantity", &Products::quantity)
      .def_ro("units", &Products::units)
      .def_ro("axis_name", &Products::axis_name)
      .def_ro("axis_unit", &Products::axis_unit)
      .def_ro("axis", &Products::axis)
      .def_ro("phase_axis", &Products::phase_axis)
      .def_ro("offsets", &Products::offsets);
  nb::class_<Plan>(module, "Plan")
      .def("__init__", &make_plan, "config"_a, "sources"_a, "moving_frames"_a.none(), "kind"_a,
           "shape"_a, "backend"_a, "threads"_a)
      .def("products", &Plan::products, nb::rv_policy::reference_internal)
      .def("layouts", &layouts_of)
      .def("config", &Plan::config)
      .def("warnings", &Plan::warnings);
  nb::class_<Runner>(module, "Runner")
      .def(
          "__init__",
          [](Runner* runner, const Plan& plan, bool is_on_device) {
            new (runner) Runner(plan, is_on_device ? Memory::device : Memory::host);
          },
          nb::call_guard<nb::gil_scoped_release>())
      .def("run", &run, "samples"_a, "outputs"_a, "stream"_a, "progress"_a.none());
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
