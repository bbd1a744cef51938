#pragma once

#include "kernels/frame_view.hpp"
#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Takes the place of an Assemble that needs no interpolation. It copies real samples as they are
/// stored, so that a transform's kernel can read them as it reads a cube's.
struct Unshear {
  Index frames_per_column;
  bool is_reversed;
  int samples;
  int sample_bytes;
  FrameView frames;

  auto views() { return std::tie(frames); }
  [[nodiscard]] Index output_width(Index /*input_width*/) const { return samples; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    if (sample_bytes == 1) return copy<Team, std::uint8_t>(rows, pixel);
    if (sample_bytes == 2) return copy<Team, std::uint16_t>(rows, pixel);
    if (sample_bytes == 4) return copy<Team, std::uint32_t>(rows, pixel);
    copy<Team, std::uint64_t>(rows, pixel);
  }

 private:
  template <class Team, class Word>
  CENTERBURST_TEAM_CODE void copy(const RowBuffers& rows, Index pixel) const {
    const Index wait = frames_per_column * frames.along.stride.stored;
    const Word* first =
        static_cast<const Word*>(frames.stored) +
        (frames.origin(pixel).stored + frames.along.position(pixel) * frames.along.stride.stored +
         (is_reversed ? (rows.output_width - 1) * wait : 0));
    const Index stride = frames.sample_stride + (is_reversed ? -wait : wait);
    Word* out = rows.out<Word>(pixel);
    Team::fill(out, rows.output_width, [&](int i) { return first[i * stride]; });
  }
};

}  // namespace centerburst::op
