#pragma once

#include <span>

#include "kernels/survey/work.hpp"
#include "pipeline/checks/check_list.hpp"

namespace centerburst {

/// What the survey of an array has to report. `subject` is empty for the input.
CheckList check_verdicts(const std::string& subject, const survey::Tasks& tasks,
                         std::span<const SweepVerdict> verdicts);

/// Whether slips have taken much of a single-sided scan's short wing.
void check_short_wing(std::span<const SweepVerdict> verdicts, Index zpd, Index samples,
                      CheckList& checks);

/// The numbers of the sweeps for which `holds`.
std::vector<Index> sweeps_where(std::span<const SweepVerdict> verdicts,
                                FunctionRef<bool(const SweepVerdict&)> holds);

/// Such as "sweeps 2, 5 (counted from 0)".
std::string name_sweeps(std::span<const Index> sweeps);

}  // namespace centerburst
