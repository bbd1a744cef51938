#pragma once

#include "kernels/ops/transform.hpp"
#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Finishes a complex pixel, whose parts and phase segment went through separate real transforms.
/// The input and the earlier rows each hold the real parts of all pixels and then the imaginary
/// ones.
struct JoinTransforms {
  BinValue bin_value;

  int length;
  /// From 0 to length - 1.
  int first_bin;
  int bins;
  int sample_count;
  /// The transform of the phase segment, and the samples that went into the transforms.
  EarlierRows segment;
  EarlierRows samples;
  ZpdView zpd = {};

  auto views() { return std::tie(segment, samples, zpd); }
  [[nodiscard]] Index output_width(Index /*input_width*/) const {
    return Index{bins} * (bin_value == BinValue::complex ? 2 : 1);
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    float* out = rows.out(pixel);
    const auto bin = [&](const void* halves, int j) {
      const int k = first_bin + j < length ? first_bin + j : first_bin + j - length;
      const auto part = [&](Index row) {
        const float* half = static_cast<const float*>(halves) + row * rows.input_width;
        return 2 * k <= length ? complex_bin(half, k) : conjugate(complex_bin(half, length - k));
      };
      const ComplexBin imaginary = part(rows.pixels + pixel);
      return part(pixel) + ComplexBin{-imaginary.im, imaginary.re};
    };
    if (bin_value == BinValue::complex) {
      return Team::each(rows.output_width / 2, [&](int j) {
        const ComplexBin x = bin(rows.input, j);
        out[Index{2} * j] = x.re;
        out[Index{2} * j + 1] = x.im;
      });
    }
    const auto at_zpd = [&](Index row) {
      return samples.data[row * sample_count + zpd.data[pixel]];
    };
    const ComplexBin centre{at_zpd(pixel), at_zpd(rows.pixels + pixel)};
    Team::each(rows.output_width, [&](int j) {
      const ComplexBin x = bin(rows.input, j);
      const ComplexBin p = bin_value == BinValue::magnitude ? x : bin(segment.data, j);
      const bool is_opposed =
          bin_value == BinValue::signed_projection && dot(p, centre * gain_for(centre)) < 0;
      out[j] = is_opposed ? -project(x, p) : project(x, p);
    });
  }
};

}  // namespace centerburst::op
