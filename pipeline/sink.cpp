#include "pipeline/sink.hpp"

#include <algorithm>

namespace centerburst {

bool DoneTiles::cover(const Shape& pixels, const Box& box) const {
  if (count == 0) return false;
  // Tiles are numbered row-major, so that of the box's last pixel is its highest.
  Index highest = 0;
  Grid(pixels, cell)
      .for_each_touched(Box::at(box.point_at(volume(box.extent) - 1)),
                        [&](Index number) { highest = number; });
  return highest < count;
}

void* ArraySink::place(Part part, const Box& pixels) {
  const Target& array = arrays_[part];
  if (array.data == nullptr || !is_contiguous(pixels, array.pixels)) return nullptr;
  return array.data + Box::whole(array.pixels).offset_of(pixels.start) * array.pixel_bytes;
}

void ArraySink::write(Part part, const Box& pixels, const void* values) {
  const Target& array = arrays_[part];
  copy_overlap(pixels, values, Box::whole(array.pixels), array.data, array.pixel_bytes);
}

void ArraySink::take_verdicts(std::span<const SweepVerdict> verdicts) {
  if (wants(Part::slips))
    std::ranges::transform(verdicts, reinterpret_cast<float*>(arrays_[Part::slips].data),
                           &SweepVerdict::whole_slip);
}

}  // namespace centerburst
