#include "pipeline/table_rows.hpp"

#include <algorithm>
#include <limits>

#include "centerburst/flags.hpp"
#include "stages/inherited_flags.hpp"

namespace centerburst {

std::vector<double> map_rows(const TablePlan& table, const Geometry& geometry, const Box& pixels,
                             FunctionRef<std::vector<double>(const Box&)> read) {
  std::vector<double> rows;
  if (table.computed) {
    for_each_point(pixels, [&](const Shape& pixel) { rows.push_back(table.computed(pixel)); });
    return rows;
  }
  const Index length = table.layout.length;
  const std::vector<double> values = read(pixels.with_whole_axis(geometry.opd_axis, length));
  const Index interleave = geometry.interleave(pixels.extent);
  rows.resize(values.size());
  for (Index pixel = 0; pixel < std::ssize(rows) / length; ++pixel) {
    const Index column = pixel % interleave;
    for (Index i = 0; i < length; ++i)
      rows[pixel * length + i] = values[(pixel - column) * length + i * interleave + column];
  }
  return rows;
}

void finish_source(const Program& program, const Batch& batch) {
  for (Index pixel = 0; pixel < batch.pixels(); ++pixel) {
    // The zeros of a dead pixel would pass for a spectrum.
    if ((batch.flags[pixel] & flag::unusable) != 0) {
      batch.zpd[pixel] = -1;
      std::fill_n(batch.spectra + pixel * program.output_floats, program.output_floats,
                  std::numeric_limits<float>::quiet_NaN());
    }
    batch.flags[pixel] = flags_to_pass_on(batch.flags[pixel]);
  }
}

}  // namespace centerburst
