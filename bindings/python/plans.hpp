#pragma once

#include "bindings/cpp/array_plan.hpp"
#include "bindings/python/arrays.hpp"

namespace centerburst::python {

/// By the names of the parts.
using Outputs = std::map<std::string, Writable>;

Results results_in(const Outputs& outputs);

/// Visits each array of a Delivery or layout of Products, with its name. Some are optional.
template <class Parts, class Visit>
void for_each_part(const Parts& parts, const Visit& visit) {
  visit("spectra", parts.spectra);
  visit("zpd", parts.zpd);
  visit("flags", parts.flags);
  visit("noise", parts.noise);
  visit("phase", parts.phase);
  visit("uncertainty", parts.uncertainty);
  visit("slips", parts.slips);
}

/// Takes the GIL, heeds Ctrl-C, and tells `progress` unless that is None.
void report_progress(nb::handle progress, double fraction);

/// The warnings, and the checks as JSON.
using Findings = std::pair<std::vector<std::string>, std::string>;

Findings findings_in(const CheckList& checks);

/// `kind` is any array of the input's type.
ArrayInfo describe_like(const Readable& kind, const std::vector<Index>& shape);

}  // namespace centerburst::python
