#pragma once

#include "bindings/cpp/array_plan.hpp"
#include "bindings/python/arrays.hpp"

namespace centerburst::python {

/// By the names of the parts.
using Outputs = std::map<std::string, Writable>;

Results results_in(const Outputs& outputs);

/// The warnings, and the checks as JSON.
using Findings = std::pair<std::vector<std::string>, std::string>;

Findings findings_in(const CheckList& checks);

/// `kind` is any array of the input's type.
ArrayInfo describe_like(const Readable& kind, const std::vector<Index>& shape);

}  // namespace centerburst::python
