#include "kernels/cpu/pixel_transform.hpp"

#include <algorithm>
#include <bit>

namespace centerburst::cpu {
namespace {

/// 1 if the chain has a phase segment, for the sizes of its buffers.
Index phase_count(const Chain& chain) { return chain.finish == Finish::projection ? 1 : 0; }

bool finishes_in_place(const Chain& chain, const RealFft::Layout& layout) {
  return layout.by_halves && chain.bins.count == layout.length / 2 + 1;
}

/// A power of two near `excursion`. Dividing by it is exact, and keeps squares of bins within
/// float32 whatever the samples' unit.
double magnitude_of(double excursion) {
  constexpr std::uint64_t exponent_bits = 0x7ff0'0000'0000'0000;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(std::max(excursion, 0x1p-120)) &
                               exponent_bits);
}

}  // namespace

PixelTransform::PixelTransform(const PreparedProgram& prepared, const RealFft& fft)
    : program_(prepared.program),
      chain_(prepared.chain),
      fft_(fft),
      weights_(prepared.kernels, chain_, program_.samples),
      interferogram_(fft.layout().length, fft.layout().input_floats(), program_.samples),
      segment_(fft.layout().length, phase_count(chain_) * fft.layout().input_floats(),
               2 * chain_.phase_reach + 1),
      staging_(fft.layout().staging_floats()),
      spectrum_(fft.layout().spectrum_floats()),
      phase_(phase_count(chain_) * fft.layout().spectrum_floats()),
      all_bins_(finishes_in_place(chain_, fft.layout()) ? 0 : fft.layout().bin_floats()) {}

Index PixelTransform::bytes(const Program& program, const Chain& chain,
                            const RealFft::Layout& layout) {
  const Index floats = layout.staging_floats() +
                       (1 + phase_count(chain)) * layout.spectrum_floats() +
                       (finishes_in_place(chain, layout) ? 0 : layout.bin_floats());
  return floats * size_of<float> + WeightCache::bytes(chain, program.samples) +
         RotatedRow::bytes(layout.length, layout.input_floats(), program.samples) +
         RotatedRow::bytes(layout.length, phase_count(chain) * layout.input_floats(),
                           2 * chain.phase_reach + 1);
}

void PixelTransform::run(const SampleRow& row, Index zpd, double mean, double excursion,
                         float* output, Lookahead ahead) {
  const bool has_phase = chain_.finish == Finish::projection;
  const Index after = program_.samples - 1 - zpd;
  const Index reach = std::min({chain_.phase_reach, zpd, after});
  const double unit = magnitude_of(excursion);
  const WeightCache::Weights weights = weights_.at(zpd);

  interferogram_.assign({row, zpd, zpd, after, mean, 1 / unit, weights.main + zpd});
  if (has_phase) segment_.assign({row, zpd, reach, reach, mean, 1 / unit, weights.phase});
  for (Index pass = 0; pass < program_.passes; ++pass) {
    fft_.transform(interferogram_.data(), staging_.data(), spectrum_.data(), ahead);
    if (has_phase)
      fft_.transform_short(segment_.data(), reach, staging_.data(), phase_.data(), ahead);
  }

  const bool in_place = finishes_in_place(chain_, fft_.layout());
  fft_.finish({chain_.finish, spectrum_.data(), phase_.data(),
               static_cast<float>(chain_.transform.scale * unit),
               in_place ? output : all_bins_.data()});
  if (!in_place) {
    const Index floats_per_bin = chain_.finish == Finish::complex ? 2 : 1;
    std::copy_n(all_bins_.data() + chain_.bins.first * floats_per_bin, program_.output_floats,
                output);
  }
}

}  // namespace centerburst::cpu
