#include "kernels/cpu/rotated_row.hpp"

#include <algorithm>

namespace centerburst::cpu {
namespace {

void weigh(const RotatedRow::Source& source, Index t, Index count, float* out) {
  source.row.kernels->weigh(source.row.at(source.zpd + t), count, source.mean, source.gain,
                            source.weights + t, out);
}

}  // namespace

RotatedRow::RotatedRow(Index length, Index floats, Index longest)
    : length_(length), values_(floats), gap_end_(length), folded_(longest > length ? length : 0) {}

Index RotatedRow::bytes(Index length, Index floats, Index longest) {
  return floats * size_of<float> + (longest > length ? length * size_of<double> : 0);
}

void RotatedRow::assign(const Source& source) {
  const Index gap_begin = source.after + 1;
  const Index gap_end = length_ - source.before;
  if (gap_begin > gap_end) return fold(source);

  float* values = values_.data();
  if (gap_begin < gap_begin_) std::fill(values + gap_begin, values + gap_begin_, 0.0F);
  if (gap_end_ < gap_end) std::fill(values + gap_end_, values + gap_end, 0.0F);
  gap_begin_ = gap_begin;
  gap_end_ = gap_end;
  weigh(source, 0, source.after + 1, values);
  weigh(source, -source.before, source.before, values + gap_end);
}

void RotatedRow::fold(const Source& source) {
  float* values = values_.data();
  std::ranges::fill(folded_, 0);
  Index slot = (length_ - source.before % length_) % length_;
  for (Index t = -source.before; t <= source.after; slot = 0) {
    const Index count = std::min(length_ - slot, source.after + 1 - t);
    weigh(source, t, count, values);
    for (Index i = 0; i < count; ++i) folded_[slot + i] += values[i];
    t += count;
  }
  std::ranges::transform(folded_, values, [](double sum) { return static_cast<float>(sum); });
  gap_begin_ = gap_end_ = 0;
}

}  // namespace centerburst::cpu
