#include "kernels/cpu/pixel_transform.hpp"

#include <algorithm>
#include <bit>

namespace centerburst::cpu {
namespace {

/// 1 if the transform has a phase segment, for the sizes of its buffers.
Index phase_count(const TransformKernel& transform) {
  return transform.bin_value == BinValue::projection ? 1 : 0;
}

bool finishes_in_place(const TransformKernel& transform, const RealFft::Layout& layout) {
  return layout.by_halves && transform.bins.count == layout.length / 2 + 1;
}

/// A power of two near `excursion`. Dividing by it is exact, and keeps squares of bins within
/// float32 whatever the samples' unit.
double magnitude_of(double excursion) {
  constexpr std::uint64_t exponent_bits = 0x7ff0'0000'0000'0000;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(std::max(excursion, 0x1p-120)) &
                               exponent_bits);
}

const SampleLoops& loops_for(SampleType type, const SimdKernels& kernels) {
  if (type == SampleType::uint16) return kernels.uint16;
  if (type == SampleType::int16) return kernels.int16;
  return type == SampleType::float32 ? kernels.float32 : kernels.float64;
}

}  // namespace

PixelTransform::PixelTransform(const TransformKernel& transform, const SimdKernels& kernels,
                               const RealFft& fft)
    : transform_(transform),
      kernels_(kernels),
      sample_loops_(loops_for(transform.sample_type, kernels)),
      fft_(fft),
      weights_(kernels, transform, transform.samples),
      interferogram_(fft.layout().length, fft.layout().input_floats(), transform_.samples),
      segment_(fft.layout().length, phase_count(transform_) * fft.layout().input_floats(),
               2 * transform_.phase_reach + 1),
      staging_(fft.layout().staging_floats()),
      spectrum_(fft.layout().spectrum_floats()),
      phase_(phase_count(transform_) * fft.layout().spectrum_floats()),
      all_bins_(finishes_in_place(transform_, fft.layout()) ? 0 : fft.layout().bin_floats()) {}

Index PixelTransform::bytes(const TransformKernel& transform, const RealFft::Layout& layout) {
  const Index floats = layout.staging_floats() +
                       (1 + phase_count(transform)) * layout.spectrum_floats() +
                       (finishes_in_place(transform, layout) ? 0 : layout.bin_floats());
  return floats * size_of<float> + WeightCache::bytes(transform, transform.samples) +
         RotatedRow::bytes(layout.length, layout.input_floats(), transform.samples) +
         RotatedRow::bytes(layout.length, phase_count(transform) * layout.input_floats(),
                           2 * transform.phase_reach + 1);
}

void PixelTransform::run(const TransformCall& call, const SampleRows& rows) {
  const Index row_bytes = rows.row_bytes();
  const Index width = transform_.output_floats();
  const std::optional<RowOp> ratio = call.kernel.ratio;
  for (Index pixel = 0; pixel < rows.pixels; ++pixel) {
    const Index number = rows.first + pixel;
    float* output = call.spectra + number * width;
    Lookahead ahead;
    if (pixel + 1 < rows.pixels) {
      const auto* next_row = static_cast<const std::byte*>(rows.data) + (pixel + 1) * row_bytes;
      const auto* next_output = reinterpret_cast<const std::byte*>(output + width);
      ahead = {{next_row, next_row + row_bytes},
               {next_output, next_output + width * size_of<float>}};
    }
    restore(call, rows, pixel, output, ahead);
    if (ratio) kernels_.run_rows(*ratio, call.in_place(), number, number + 1);
  }
}

void PixelTransform::restore(const TransformCall& call, const SampleRows& rows, Index pixel,
                             float* output, const Lookahead& ahead) {
  const SampleRow row{static_cast<const std::byte*>(rows.data) + pixel * rows.row_bytes(),
                      rows.format.bytes(), &sample_loops_};
  const RowStats stats = sample_loops_.stats(row.data, transform_.samples);
  std::uint32_t& flags = rows.flags[pixel];
  std::int32_t& zpd = rows.zpd[pixel];
  if (!transform_.has_zpd_and_flags) {
    flags = stats.flags(transform_.saturation);
    zpd = static_cast<std::int32_t>(transform_.find_zpd.first);
  }
  if ((flags & flag::unusable) != 0) {
    std::fill_n(output, transform_.output_floats(), filler(flags));
    return;
  }
  const double mean =
      transform_.remove_mean ? stats.sum / static_cast<double>(transform_.samples) : 0;
  if (!transform_.has_zpd_and_flags) {
    const TableView& given = call.kernel.find_zpd.given;
    zpd = given.exists() ? *given.row<std::int32_t>(rows.first + pixel) : -1;
    if (zpd < 0) zpd = static_cast<std::int32_t>(search(row, stats, mean));
    flags |= transform_.find_zpd.edge_flag(zpd);
  }
  weigh_and_transform(row, zpd, mean, stats.excursion(mean), output, ahead);
}

Index PixelTransform::search(const SampleRow& row, const RowStats& whole, double mean) const {
  const op::FindZpd& find = transform_.find_zpd;
  const Index count = find.last - find.first + 1;
  const std::byte* searched = row.at(find.first);
  const RowStats range = count == transform_.samples ? whole : sample_loops_.stats(searched, count);
  const double up = range.max - mean;
  const double down = mean - range.min;
  return find.first + sample_loops_.find_either(searched, count, up >= down ? range.max : range.min,
                                                down >= up ? range.min : range.max);
}

void PixelTransform::weigh_and_transform(const SampleRow& row, Index zpd, double mean,
                                         double excursion, float* output, Lookahead ahead) {
  const bool has_phase = transform_.bin_value == BinValue::projection;
  const Index after = transform_.samples - 1 - zpd;
  const Index reach = std::min({transform_.phase_reach, zpd, after});
  const double unit = magnitude_of(excursion);
  const WeightCache::Weights weights = weights_.at(zpd);

  interferogram_.assign({row, zpd, zpd, after, mean, 1 / unit, weights.main + zpd});
  if (has_phase) segment_.assign({row, zpd, reach, reach, mean, 1 / unit, weights.phase});
  for (Index pass = 0; pass < transform_.passes; ++pass) {
    fft_.transform(interferogram_.data(), staging_.data(), spectrum_.data(), ahead);
    if (has_phase)
      fft_.transform_short(segment_.data(), reach, staging_.data(), phase_.data(), ahead);
  }

  const bool in_place = finishes_in_place(transform_, fft_.layout());
  fft_.finish({transform_.bin_value, spectrum_.data(), phase_.data(),
               static_cast<float>(transform_.scale * unit), in_place ? output : all_bins_.data()});
  if (!in_place) {
    const Index floats_per_bin = transform_.bin_value == BinValue::complex ? 2 : 1;
    std::copy_n(all_bins_.data() + transform_.bins.first * floats_per_bin,
                transform_.output_floats(), output);
  }
}

}  // namespace centerburst::cpu
