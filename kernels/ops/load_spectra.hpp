#pragma once

#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Starts a chain whose input holds spectra. Unlike an interferogram, a spectrum is worth having
/// with a NaN in some bins, or the same value in all.
struct LoadSpectra {
  SampleFormat format;
  int bins;
  /// 2 if the input is complex, or a later op wants it so.
  int parts;
  bool is_descending;
  StoredView stored = {};

  auto views() { return std::tie(stored); }
  [[nodiscard]] Index output_width(Index /*input_width*/) const { return Index{bins} * parts; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    float* out = rows.out(pixel);
    visit_sample_type(format.type,
                      [&]<class Sample>(Sample) { convert<Team, Sample>(pixel, out); });
    const int width = rows.output_width;
    const bool has_number =
        any_of<Team>(bins, [&](int k) { return is_number(out + Index{k} * parts); });
    const bool has_light = any_of<Team>(width, [&](int k) { return !(out[k] == 0); });
    if (!Team::is_leader()) return;
    rows.flags[pixel] = !has_number ? flag::not_finite : has_light ? 0 : flag::constant;
    stored.zpd[pixel] = 0;
  }

 private:
  CENTERBURST_TEAM_CODE bool is_number(const float* bin) const {
    return absolute(bin[0]) <= FLT_MAX && absolute(bin[parts - 1]) <= FLT_MAX;
  }

  template <class Team, class Sample>
  CENTERBURST_TEAM_CODE void convert(Index pixel, float* out) const {
    const int stored_parts = format.is_complex ? 2 : 1;
    const Index column = pixel % stored.interleave;
    const Sample* first =
        static_cast<const Sample*>(stored.data) + ((pixel - column) * bins + column) * stored_parts;
    Team::each(bins, [&](int k) {
      const Sample* in =
          first + (is_descending ? bins - 1 - k : k) * stored.interleave * stored_parts;
      float* bin = out + Index{k} * parts;
      bin[parts - 1] = format.is_complex ? static_cast<float>(in[1]) : 0;
      bin[0] = static_cast<float>(in[0]);
      if (!is_number(bin)) bin[0] = bin[parts - 1] = NAN;
    });
    Team::sync();
  }
};

}  // namespace centerburst::op
