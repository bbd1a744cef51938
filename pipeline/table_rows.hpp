#pragma once

// What a table's rows are made from, wherever they are then kept.

#include <vector>

#include "core/backend.hpp"
#include "pipeline/job_plan.hpp"

namespace centerburst {

/// For a table without a plan: the rows of some pixels. `read` gives a box of its feed.
std::vector<double> map_rows(const TablePlan& table, const Geometry& geometry, const Box& pixels,
                             FunctionRef<std::vector<double>(const Box&)> read);

/// Turns a source's results into those that tables hold.
void finish_source(const Program& program, const Batch& batch);

}  // namespace centerburst
