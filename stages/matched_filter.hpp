#pragma once

#include <span>

#include "core/ops.hpp"
#include "core/options.hpp"

namespace centerburst {

/// The correlation that a `matched_filter` with these options is, for signals of `samples`.
/// `reference` is complex if it has two `parts`; `name` says which array it is, for messages.
op::Correlate design_matched_filter(const Options& options, std::span<const double> reference,
                                    Index parts, Index samples, const std::string& name);

}  // namespace centerburst
