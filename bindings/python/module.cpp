#include "bindings/python/module.hpp"

#include "bindings/python/arrays.hpp"
#include "centerburst/centerburst.hpp"
#include "core/units.hpp"

namespace centerburst::python {
namespace {

PyObject* exception_for(ErrorKind kind) {
  if (kind == ErrorKind::config || kind == ErrorKind::input) return PyExc_ValueError;
  return kind == ErrorKind::output ? PyExc_OSError : PyExc_RuntimeError;
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    // A message may quote a file's name, which need not be UTF-8.
    const nb::object text = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
    PyErr_SetObject(exception_for(error.kind()), text.ptr());
  }
}

void bind(nb::module_& module) {
  nb::register_exception_translator(translate);
  // A plan that a user's module still holds at exit is no fault.
  nb::set_leak_warnings(false);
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
  module.def("centimetres_in", [](const std::string& unit) { return centimetres_in(unit); });
  module.def(
      "wait_for_default_stream", [] { cuda::wait_for(nullptr); }, WithoutGil());
  nb::class_<DeviceArray>(module, "DeviceArray")
      .def(nb::init<std::vector<std::size_t>, const Readable&>())
      .def_ro("device", &DeviceArray::device)
      .def("share", &DeviceArray::share, nb::rv_policy::reference);
  bind_recipes(module);
  bind_contents(module);
  bind_plans(module);
  bind_blocks(module);
  bind_files(module);
  bind_live(module);
  bind_matched_filter(module);
}

}  // namespace
}  // namespace centerburst::python

NB_MODULE(_core, module) { centerburst::python::bind(module); }  // NOLINT: nanobind's own code
