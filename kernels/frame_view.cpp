#include "kernels/frame_view.hpp"

namespace centerburst {
namespace {

/// The roles of the pixel axes.
struct MovingAxes {
  Index along;
  std::optional<Index> across;
  std::optional<Index> sweeps;
};

MovingAxes moving_axes(const Op& op) {
  if (const auto* steady = std::get_if<op::Steady>(&op))
    return {steady->row_axis, steady->column_axis, steady->sweep_axis};
  const Flight::Detector& detector = std::get<op::Assemble>(op).flight->detector;
  return {detector.frame_axis, detector.row_axis, {}};
}

}  // namespace

step::FrameView view_frames(const Program& program, const Batch& batch, const Box& inputs,
                            const Box& outputs, const void* corrected) {
  const MovingAxes roles = moving_axes(program.ops[program.motion_op()]);
  const Index parts = program.format.parts();
  step::FrameView view{.stored = batch.samples,
                       .type = program.format.type,
                       .corrected = static_cast<const double*>(corrected),
                       .sample = {batch.interleave * parts, parts}};
  Index input_step = 1;
  Index output_step = 1;
  for (Index axis = std::ssize(inputs.start) - 1; axis >= 0; --axis) {
    const Index as_rows = input_step * program.samples * parts;
    const step::FrameView::Axis described{
        .divisor = static_cast<unsigned>(output_step),
        .outputs = static_cast<unsigned>(outputs.extent[axis]),
        .first_output = outputs.start[axis],
        .first_input = inputs.start[axis],
        .length = program.gathers.front().input[axis],
        .stride = {input_step < batch.interleave ? input_step * parts : as_rows, as_rows}};
    (axis == roles.along    ? view.along
     : axis == roles.across ? view.across
                            : view.others[view.other_count++]) = described;
    if (axis == roles.sweeps) view.sweeps = described;
    input_step *= inputs.extent[axis];
    output_step *= outputs.extent[axis];
  }
  return view;
}

}  // namespace centerburst
