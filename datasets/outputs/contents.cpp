#include "datasets/outputs/contents.hpp"

namespace centerburst {

std::optional<Shape> OutputContents::shape(Part part) const {
  if ((part == Part::zpd && !has_zpd) || (part == Part::noise && !has_noise) ||
      (part == Part::phase && !phase_values) || (part == Part::offsets && !path) ||
      (part == Part::uncertainty && !has_uncertainty) || (part == Part::slips && !has_slips))
    return std::nullopt;
  if (part == Part::slips) return Shape{input_sweeps};
  if (part != Part::offsets) return box(part, Box::whole(pixel_shape)).extent;
  const Shape table{path->frames, std::ssize(path->directions)};
  return path->has_sweeps ? with_axis(table, 0, input_sweeps) : table;
}

SampleFormat OutputContents::format(Part part) const {
  using enum SampleType;
  return {part == Part::flags     ? uint32
          : part == Part::zpd     ? int32
          : part == Part::offsets ? float64
                                  : float32,
          part == Part::spectra && is_complex};
}

Box OutputContents::box(Part part, Box pixels) const {
  if (part == Part::offsets || part == Part::slips)
    return Box::whole(shape(part).value_or(Shape()));
  if (averaged_axis && part != Part::zpd && part != Part::phase)
    pixels = {without_axis(pixels.start, *averaged_axis),
              without_axis(pixels.extent, *averaged_axis)};
  if (part == Part::flags || part == Part::zpd) return pixels;
  return pixels.with_whole_axis(std::ssize(pixels.start), part == Part::phase && phase_values
                                                              ? phase_values->length
                                                              : values.length);
}

Box OutputContents::pixels_of(Part part, Box own) const {
  if (part == Part::offsets || part == Part::slips) return Box::whole(pixel_shape);
  if (part != Part::flags && part != Part::zpd) {
    own.start.pop_back();
    own.extent.pop_back();
  }
  const bool lacks_sweeps = averaged_axis && part != Part::zpd && part != Part::phase;
  return lacks_sweeps ? own.with_whole_axis(*averaged_axis, 1) : own;
}

}  // namespace centerburst
