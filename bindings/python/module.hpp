#pragma once

// The parts of centerburst._core. The package around it allocates, labels and finds the streams.

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

namespace centerburst::python {

namespace nb = nanobind;
using namespace nb::literals;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// Another thread may hold the GIL for 5 ms, so taking it back more often would cost time.
inline constexpr double report_seconds = 0.05;

void bind_recipes(nb::module_& module);
void bind_plans(nb::module_& module);
void bind_blocks(nb::module_& module);
void bind_contents(nb::module_& module);
void bind_files(nb::module_& module);
void bind_live(nb::module_& module);
void bind_matched_filter(nb::module_& module);

}  // namespace centerburst::python
