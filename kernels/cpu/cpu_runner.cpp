#include "kernels/cpu/cpu_runner.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "core/stopwatch.hpp"

namespace centerburst::cpu {
namespace {

/// The kernels that read the program's samples as they are, if there are any.
SampleKernels SimdKernels::*direct_kernels(const Program& program, const Chain& chain) {
  if (!chain.head.empty() || !chain.has_transform()) return nullptr;
  // clang-format off
  switch (program.sample_type) {
    case SampleType::uint16: return &SimdKernels::uint16;
    case SampleType::int16: return &SimdKernels::int16;
    case SampleType::float32: return &SimdKernels::float32;
    case SampleType::float64: return &SimdKernels::float64;
    default: return nullptr;
  }
  // clang-format on
}

/// Pixels taken out of frames at once: a cache line of each frame, if the rows then stay in cache.
Index pixels_per_gather(const Program& program) {
  return std::clamp<Index>(mebibyte / program.input_bytes(), 1, 64 / bytes_of(program.sample_type));
}

Index wide_samples(const Program& program, const Chain& chain) {
  return direct_kernels(program, chain) == nullptr ? program.samples : 0;
}

}  // namespace

CpuRunner::CpuRunner(const PreparedProgram& prepared)
    : prepared_(prepared),
      program_(prepared.program),
      chain_(prepared.chain),

      saturation_level_(saturation_level(program_.sample_type)),
      wide_(wide_samples(program_, chain_)),
      rows_(allocate_pageable(pixels_per_gather(program_) * program_.input_bytes())) {
  if (const auto direct = direct_kernels(program_, chain_))
    direct_kernels_ = &(prepared.kernels.*direct);
  if (prepared.fft) transform_.emplace(prepared, *prepared.fft);
}

Index CpuRunner::bytes(const Program& program, const Chain& chain) {
  return wide_samples(program, chain) * size_of<double> +
         pixels_per_gather(program) * program.input_bytes();
}

RunnerSeconds CpuRunner::run(const Batch& batch) {
  const Stopwatch watch;
  const auto* samples = static_cast<const std::byte*>(batch.samples);
  if (batch.interleave == 1) {
    restore_rows(samples, batch.pixels, batch, 0);
    return {.compute = watch.seconds()};
  }
  const Index sample_bytes = bytes_of(program_.sample_type);
  for (Index pixel = 0; pixel < batch.pixels;) {
    const Index column = pixel % batch.interleave;
    const Index count = std::min(pixels_per_gather(program_), batch.interleave - column);
    const std::byte* frames = samples + (pixel - column) * program_.input_bytes();
    prepared_.kernels.columns_to_rows(frames + column * sample_bytes, sample_bytes,
                                      batch.interleave, program_.samples, count, rows_.get());
    restore_rows(rows_.get(), count, batch, pixel);
    pixel += count;
  }
  return {.compute = watch.seconds()};
}

void CpuRunner::restore_rows(const std::byte* rows, Index count, const Batch& batch,
                             Index first_pixel) {
  const Index row_bytes = program_.input_bytes();
  for (Index pixel = first_pixel; pixel < first_pixel + count; ++pixel, rows += row_bytes) {
    float* output = batch.spectra + pixel * program_.output_floats;
    const auto* next_output = reinterpret_cast<const std::byte*>(output + program_.output_floats);
    Lookahead ahead;
    if (pixel + 1 < first_pixel + count) {
      ahead = {{rows + row_bytes, rows + 2 * row_bytes},
               {next_output, next_output + program_.output_bytes()}};
    }
    const Found found = restore(rows, output, ahead);
    batch.zpd[pixel] = static_cast<std::int32_t>(found.zpd);
    batch.flags[pixel] = found.flags;
  }
}

CpuRunner::Found CpuRunner::restore(const std::byte* samples, float* output,
                                    const Lookahead& ahead) {
  const SampleRow row = direct_kernels_ != nullptr
                            ? SampleRow{samples, bytes_of(program_.sample_type), direct_kernels_}
                            : widen(samples);
  RowStats stats = row.kernels->stats(row.data, program_.samples);
  Found found{chain_.zpd_range.first, stats.flags(saturation_level_)};
  if ((found.flags & flag::unusable) != 0) {
    const bool finite = (found.flags & flag::not_finite) == 0;
    std::fill_n(output, program_.output_floats,
                finite ? 0 : std::numeric_limits<float>::quiet_NaN());
    return found;
  }

  run_head(found);
  if (!transform_) {
    std::transform(wide_.data(), wide_.data() + program_.samples, output,
                   [](double value) { return static_cast<float>(value); });
    return found;
  }
  if (!chain_.head.empty()) stats = row.kernels->stats(row.data, program_.samples);
  const double mean = chain_.remove_mean ? stats.sum / static_cast<double>(program_.samples) : 0;
  if (chain_.find_zpd) find_zpd(*chain_.find_zpd, row, stats, mean, found);
  transform_->run(row, found.zpd, mean, stats.excursion(mean), output, ahead);
  return found;
}

SampleRow CpuRunner::widen(const std::byte* samples) {
  visit_type(program_.sample_type, [&]<class T>(T) {
    const auto* typed = reinterpret_cast<const T*>(samples);
    std::transform(typed, typed + program_.samples, wide_.data(),
                   [](T sample) { return static_cast<double>(sample); });
  });
  return {reinterpret_cast<const std::byte*>(wide_.data()), size_of<double>,
          &prepared_.kernels.float64};
}

void CpuRunner::run_head(Found& found) {
  const Index samples = program_.samples;
  for (const Chain::HeadOp& op : chain_.head) {
    if (const auto* fit = std::get_if<op::SubtractFit>(&op)) {
      for (int degree = 0; degree <= fit->order; ++degree) {
        prepared_.kernels.remove_component(wide_.data(), &prepared_.basis[degree * samples],
                                           samples);
      }
    } else if (const auto* find = std::get_if<op::FindZpd>(&op)) {
      const SampleRow row{reinterpret_cast<const std::byte*>(wide_.data()), size_of<double>,
                          &prepared_.kernels.float64};
      find_zpd(*find, row, row.kernels->stats(row.data, samples), 0, found);
    } else {
      apply_window(std::get<WeightStep>(op), found.zpd);
    }
  }
}

void CpuRunner::apply_window(const WeightStep& step, Index zpd) {
  constexpr Index block = 256;
  std::array<double, block> window{};
  std::array<double, block> no_phase{};
  for (Index first = 0; first < program_.samples; first += block) {
    const auto count = static_cast<int>(std::min(block, program_.samples - first));
    prepared_.kernels.weights(&step, 1, program_.samples, zpd, first, count, window.data(),
                              no_phase.data());
    for (int i = 0; i < count; ++i) wide_.data()[first + i] *= window[i];
  }
}

void CpuRunner::find_zpd(const op::FindZpd& find, const SampleRow& row, const RowStats& whole,
                         double mean, Found& found) const {
  const Index count = find.last - find.first + 1;
  const std::byte* searched = row.at(find.first);
  const RowStats range = count == program_.samples ? whole : row.kernels->stats(searched, count);
  const double up = range.max - mean;
  const double down = mean - range.min;
  found.zpd =
      find.first + row.kernels->find_either(searched, count, up >= down ? range.max : range.min,
                                            down >= up ? range.min : range.max);
  if (find.flag_edges && (found.zpd == find.first || found.zpd == find.last)) {
    found.flags |= flag::zpd_at_edge;
  }
}

}  // namespace centerburst::cpu
