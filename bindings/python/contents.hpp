#pragma once

#include "bindings/python/module.hpp"
#include "datasets/output_contents.hpp"

namespace centerburst::python {

/// Attributes and axes as plain Python data, which can be pickled.
using PlainAttributes = std::vector<std::pair<std::string, decltype(Attribute::value)>>;
/// The name, the attributes, any coordinates, and whether those are float32.
using PlainAxis =
    std::tuple<std::string, PlainAttributes,
               std::variant<std::vector<Index>, std::vector<double>, std::vector<std::string>>,
               bool>;

PlainAttributes to_plain(const std::vector<Attribute>& attributes);
PlainAxis to_plain(const Axis& axis);

/// For an input with these axes and attributes. Without any axes they have no names.
OutputContents describe_array_contents(const engine::Plan& plan, const std::vector<PlainAxis>& axes,
                                       const PlainAttributes& attributes);

/// With the coordinates read, so that it needs the input's file no longer.
OutputContents detached(OutputContents contents);

}  // namespace centerburst::python
