#include "pipeline/job/geometry.hpp"

#include "core/error.hpp"
#include "core/limits.hpp"

namespace centerburst {
namespace {

Index read_opd_axis(const CubeInfo& cube, const Options& input) {
  const Index rank = std::ssize(cube.shape);
  const auto axis = input.get<Index>("opd_axis");
  if (axis < -rank || axis >= rank) {
    input.reject("opd_axis",
                 fmt::format("is {}, but {} ({}) has the axes 0 to {}. Choose one of them.", axis,
                             cube.dataset, to_string(cube.shape), rank - 1));
  }
  return (axis + rank) % rank;
}

}  // namespace

Geometry::Geometry(const CubeInfo& cube, const Options& input)
    : opd_axis(read_opd_axis(cube, input)),
      samples(cube.shape[opd_axis]),
      pixel_shape(without_axis(cube.shape, opd_axis)) {
  if (samples < 2 || samples > limits::samples) {
    fail(ErrorKind::input,
         "{} in {} ({}) has {} samples along axis {}, and the limits are 2 and {}. "
         "Check input.opd_axis.",
         cube.dataset, input.get<std::string>("path"), to_string(cube.shape), samples, opd_axis,
         limits::samples);
  }
}

}  // namespace centerburst
