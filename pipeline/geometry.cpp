#include "pipeline/geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/limits.hpp"

namespace centerburst {
namespace {

Index read_axis(const ArrayInfo& cube, const Options& input, std::string_view key) {
  const Index rank = std::ssize(cube.shape);
  const auto axis = input.get<Index>(key);
  if (axis < -rank || axis >= rank) {
    input.reject(key, fmt::format("is {}, but {} ({}) has the axes 0 to {}. Choose one of them.",
                                  axis, cube.title, to_string(cube.shape), rank - 1));
  }
  return (axis + rank) % rank;
}

}  // namespace

Geometry::Geometry(const ArrayInfo& cube, const Options& input, const Options& instrument)
    : opd_axis(read_axis(cube, input, "opd_axis")),
      samples(cube.shape[opd_axis]),
      pixel_shape(without_axis(cube.shape, opd_axis)) {
  if (samples < 2 || samples > limits::samples) {
    fail(ErrorKind::input,
         "{} ({}) has {} samples along axis {}, and the limits are 2 and {}. Check input.opd_axis.",
         cube.title, to_string(cube.shape), samples, opd_axis, limits::samples);
  }
  const auto pixel_axis = [&](const Options& options, std::string_view key) {
    const Index axis = read_axis(cube, options, key);
    if (axis == opd_axis) options.reject(key, "is the OPD's axis. Change it or input.opd_axis.");
    return axis < opd_axis ? axis : axis - 1;
  };
  if (input.find<Index>("sweep_axis")) sweep_axis = pixel_axis(input, "sweep_axis");
  if (const auto given = input.find<Index>("sweep_directions")) {
    if (!sweep_axis)
      input.reject("sweep_directions", "needs input.sweep_axis. Add that, or remove it.");
    directions = std::min(*given, pixel_shape[*sweep_axis]);
  }
  if (const Options* scan = instrument.find_source("scan")) {
    frame_axis = pixel_axis(*scan, "frame_axis");
    if (frame_axis == sweep_axis)
      scan->reject("frame_axis", "is the sweeps' axis. Change it or input.sweep_axis.");
  }
}

Shape Geometry::fit_source(const Options& source, const ArrayInfo& array, const Shape& pixels,
                           const std::vector<Index>& opd_lengths, bool any_sweeps) const {
  // It may leave out the OPD axis, the sweeps or both, or else the image, with or without the
  // sweeps. A scan's may leave out the frames too, but its OPD only if it cannot vary with that.
  const Index rank = std::ssize(pixels) + 1;
  const auto bit = [&](std::optional<Index> axis) { return axis ? 1U << stored_axis(*axis) : 0; };
  const unsigned opd = 1U << opd_axis;
  const unsigned sweeps = bit(sweep_axis);
  const unsigned missing = !frame_axis || opd_lengths.back() == 1 ? opd : 0;
  std::vector<unsigned> choices{~opd, ~(opd | sweeps)};
  for (const unsigned repeats : {0U, sweeps, bit(frame_axis), sweeps | bit(frame_axis)})
    choices.insert(choices.end(), {repeats, repeats | missing});
  std::set<Shape> readings;
  std::set<Shape> with_other_sweeps;
  std::set<Shape> with_own_sweeps;
  for (const unsigned left_out : choices) {
    Shape shape = array.shape;
    for (Index axis = 0; axis < rank && axis <= std::ssize(shape); ++axis) {
      if ((left_out >> axis & 1) != 0) shape = with_axis(shape, axis, 1);
    }
    const auto divides = [](Index part, Index whole) { return whole % part == 0; };
    if (std::ssize(shape) != rank || std::ranges::count(opd_lengths, shape[opd_axis]) == 0)
      continue;
    Shape own = without_axis(shape, opd_axis);
    const bool fits = std::ranges::equal(own, pixels, divides);
    if (fits) readings.insert(shape);
    if (fits && array.has_sweep_axis && (left_out & sweeps) == 0) with_own_sweeps.insert(shape);
    if (sweep_axis) own[*sweep_axis] = 1;
    if (std::ranges::equal(own, pixels, divides)) with_other_sweeps.insert(shape);
  }
  if (!with_own_sweeps.empty()) readings = with_own_sweeps;
  if (readings.empty() && any_sweeps) readings = with_other_sweeps;
  const bool needs_directions = !with_other_sweeps.empty() && opd_lengths.front() > 1;
  if (readings.size() == 1) return *readings.begin();
  const std::string problem =
      readings.empty()
          ? fmt::format(
                "does not fit {}. It needs the length {} along axis {}, and along each other axis "
                "a length that divides that one{}",
                to_string(with_axis(pixels, opd_axis, samples)), fmt::join(opd_lengths, " or "),
                opd_axis,
                needs_directions ? ". With input.sweep_directions it may have any number of sweeps"
                                 : "")
          : fmt::format("could be read as {} or as {}. Store it in the shape that is meant",
                        to_string(*readings.begin()), to_string(*readings.rbegin()));
  fail(ErrorKind::input, "{}: {}, {} ({}), {}.", source.place(), source.name(), array.title,
       to_string(array.shape), problem);
}

}  // namespace centerburst
