#include "kernels/cpu/pixel_transform.hpp"

#include <algorithm>

namespace centerburst::cpu {
namespace {

/// 1 if a phase segment goes through a transform of the whole length, for the sizes of its buffers.
Index phase_count(const TransformKernel& transform) {
  return needs_phase(transform.bin_value) && transform.phase_stride == 1 ? 1 : 0;
}

bool finishes_in_place(const TransformKernel& transform, const RealFft::Layout& layout) {
  return layout.method == RealFft::Layout::Method::halves && transform.epilogue.empty() &&
         transform.bins.count == layout.length / 2 + 1;
}

/// The widest row that one op of the epilogue hands to the next.
Index floats_between_ops(const TransformKernel& transform) {
  const std::vector<Index> widths = transform.widths();
  return widths.size() > 2 ? *std::max_element(widths.begin() + 1, widths.end() - 1) : 0;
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
      fft_(fft),
      widths_(transform.widths()),
      weights_(kernels, transform, transform.samples),
      interferogram_(fft.layout().length, fft.layout().input_floats(), transform_.samples),
      segment_(fft.layout().length, phase_count(transform_) * fft.layout().input_floats(),
               2 * transform_.phase_reach + 1),
      staging_(fft.layout().staging_floats()),
      spectrum_(fft.layout().spectrum_floats()),
      phase_(phase_count(transform_) * fft.layout().spectrum_floats()),
      all_bins_(finishes_in_place(transform_, fft.layout()) ? 0 : fft.layout().bin_floats()),
      between_floats_(floats_between_ops(transform)),
      between_(2 * between_floats_) {
  if (transform.phase_stride > 1) coarse_.emplace(transform, kernels, fft);
}

Index PixelTransform::bytes(const TransformKernel& transform, const SimdKernels& kernels) {
  const RealFft::Layout layout(transform.length, kernels);
  const Index floats = layout.staging_floats() +
                       (1 + phase_count(transform)) * layout.spectrum_floats() +
                       (finishes_in_place(transform, layout) ? 0 : layout.bin_floats()) +
                       2 * floats_between_ops(transform);
  return floats * size_of<float> + WeightCache::bytes(transform, transform.samples) +
         RotatedRow::bytes(layout.length, layout.input_floats(), transform.samples) +
         RotatedRow::bytes(layout.length, phase_count(transform) * layout.input_floats(),
                           2 * transform.phase_reach + 1) +
         (transform.phase_stride > 1 ? CoarseProjector::bytes(transform, kernels) : 0);
}

void PixelTransform::run(const TransformCall& call, const SampleRows& rows, double* scratch) {
  const Index row_bytes = rows.row_bytes();
  const Index width = widths_.back();
  for (Index i = 0; i < rows.pixels; ++i) {
    const Index number = rows.first + i;
    float* output = call.spectra + number * width;
    Lookahead ahead;
    if (i + 1 < rows.pixels) {
      const auto* next_row = static_cast<const std::byte*>(rows.data) + (i + 1) * row_bytes;
      const auto* next_output = reinterpret_cast<const std::byte*>(output + width);
      ahead = {{next_row, next_row + row_bytes},
               {next_output, next_output + width * size_of<float>}};
    }
    Interferogram pixel = load(call.kernel, rows, i, scratch);
    take_levels(call.kernel, number, pixel);
    rows.flags[i] = pixel.flags;
    rows.zpd[i] = static_cast<std::int32_t>(pixel.zpd);
    const float* bins =
        weigh_and_transform(pixel, call.kernel.slips.slip_of(number), output, ahead);
    if (!transform_.epilogue.empty()) {
      run_epilogue(call, number, bins, output);
    } else if (bins != output) {
      std::copy_n(bins, width, output);
    }
  }
}

PixelTransform::Interferogram PixelTransform::load(const TransformKernel& kernel,
                                                   const SampleRows& rows, Index pixel,
                                                   double* scratch) const {
  if (kernel.has_prologue) {
    PixelSamples samples(rows, pixel, scratch);
    kernels_.correct(kernel.load, kernel.prologue, rows, samples);
    return {{reinterpret_cast<const std::byte*>(scratch), size_of<double>, &kernels_.float64},
            samples.flags,
            samples.zpd};
  }
  return {{static_cast<const std::byte*>(rows.data) + pixel * rows.row_bytes(), rows.format.bytes(),
           &loops_for(rows.format.type, kernels_)},
          kernel.load.flag_rule == FlagRule::fresh ? 0 : rows.flags[pixel],
          kernel.finds_zpd ? 0 : rows.zpd[pixel]};
}

void PixelTransform::take_levels(const TransformKernel& kernel, Index number,
                                 Interferogram& pixel) const {
  const RowStats stats = pixel.row.kernels->stats(pixel.row.data, kernel.samples);
  pixel.flags = apply_flag_rule(kernel.has_prologue ? FlagRule::kept : kernel.load.flag_rule,
                                pixel.flags, stats.flags(kernel.load.saturation));
  if (kernel.finds_zpd) pixel.zpd = kernel.find_zpd.first;
  if ((pixel.flags & flag::unusable) != 0) return;
  if (kernel.remove_mean) pixel.mean = stats.sum / static_cast<double>(kernel.samples);
  pixel.excursion = stats.excursion(pixel.mean);
  if (!kernel.finds_zpd) return;
  const TableView& given = kernel.find_zpd.given;
  pixel.zpd = given.exists() ? *given.row<std::int32_t>(number) : -1;
  const bool searches = pixel.zpd < 0;
  if (searches) search(stats, pixel);
  pixel.flags |= kernel.find_zpd.edge_flag(pixel.zpd);
  if (searches) pixel.zpd = kernel.find_zpd.centre(static_cast<int>(pixel.zpd), number);
}

void PixelTransform::search(const RowStats& whole, Interferogram& pixel) const {
  const op::FindZpd& find = transform_.find_zpd;
  pixel.zpd = find.first;
  if (find.first == find.last) return;
  const SampleRow& row = pixel.row;
  const Index count = find.last - find.first + 1;
  const RowStats range =
      count == transform_.samples ? whole : row.kernels->stats(row.at(find.first), count);
  const auto next = [&](Index from, double a, double b) {
    return static_cast<int>(from +
                            row.kernels->find_either(row.at(from), find.last - from + 1, a, b));
  };
  const int earlier = next(find.first, range.max, range.min);
  const double gain =
      inverse_magnitude_of(static_cast<float>(std::min<double>(pixel.excursion, FLT_MAX)));
  const Peak peak = Peak::of((range.max - pixel.mean) * gain, next(earlier, range.max, range.max),
                             (pixel.mean - range.min) * gain, next(earlier, range.min, range.min));
  const double squares = row.kernels->squares(row.data, transform_.samples, pixel.mean, gain);
  pixel.zpd = peak.at;
  pixel.flags |= find.burst.flag_for(peak, static_cast<float>(squares));
}

const float* PixelTransform::weigh_and_transform(const Interferogram& pixel, float slip,
                                                 float* output, Lookahead ahead) {
  const bool in_place = finishes_in_place(transform_, fft_.layout());
  float* all_bins = in_place ? output : all_bins_.data();
  float* kept =
      all_bins + transform_.bins.first * (transform_.bin_value == BinValue::complex ? 2 : 1);
  const auto& [row, flags, zpd, mean, excursion] = pixel;
  if ((flags & flag::unusable) != 0) {
    std::fill_n(kept, widths_.front(), filler(flags));
    return kept;
  }

  const bool has_phase = phase_count(transform_) > 0;
  const Index after = transform_.samples - 1 - zpd;
  const Index reach = std::min({transform_.phase_reach, zpd, after});
  const double unit = magnitude_of(static_cast<float>(std::min<double>(excursion, FLT_MAX)));
  const WeightCache::Weights weights = weights_.at(zpd, slip);
  interferogram_.assign({row, zpd, zpd, after, mean, 1 / unit, weights.main + zpd});
  const RotatedRow::Source segment{row, zpd, reach, reach, mean, 1 / unit, weights.phase};
  if (has_phase) segment_.assign(segment);
  if (coarse_) coarse_->assign(segment);
  for (Index pass = 0; pass < transform_.passes; ++pass) {
    fft_.transform(interferogram_.data(), staging_.data(), spectrum_.data(), ahead);
    if (has_phase)
      fft_.transform_short(segment_.data(), reach, staging_.data(), phase_.data(), ahead);
    if (coarse_) coarse_->transform_segment(ahead);
  }
  float centre = 0;
  if (transform_.bin_value == BinValue::signed_projection)
    row.kernels->weigh(row.at(zpd), 1, mean, 1 / unit, weights.phase, &centre);
  const BinRequest request{transform_.bin_value,
                           spectrum_.data(),
                           phase_.data(),
                           static_cast<float>(transform_.scale * unit),
                           centre,
                           all_bins};
  coarse_ ? coarse_->finish(request) : fft_.finish(request);
  return kept;
}

void PixelTransform::run_epilogue(const TransformCall& call, Index number, const float* bins,
                                  float* output) {
  const std::vector<RowOp>& ops = call.kernel.epilogue;
  for (Index i = 0; i < std::ssize(ops); ++i) {
    const bool is_last = i + 1 == std::ssize(ops);
    float* result = is_last ? output : between_.data() + i % 2 * between_floats_;
    kernels_.run_rows(ops[i],
                      {bins, result, static_cast<int>(widths_[i]), static_cast<int>(widths_[i + 1]),
                       1, call.rows.flags, call.rows.flags, is_last && call.is_last, number},
                      number, number + 1);
    bins = result;
  }
}

}  // namespace centerburst::cpu
