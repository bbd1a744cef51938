#include "pipeline/batch_buffer.hpp"

namespace centerburst {
namespace {

constexpr Index page = 4 * kibibyte;
constexpr Index zpd_and_flags_bytes = size_of<std::int32_t> + size_of<std::uint32_t>;

}  // namespace

BatchBuffer::BatchBuffer(const Backend& backend, const Program& program, Index capacity)
    : capacity_(capacity),
      input_bytes_(program.input_bytes()),
      output_floats_(program.output_floats),
      spectra_offset_(round_up(capacity * input_bytes_, page)),
      zpd_offset_(spectra_offset_ + capacity * program.output_bytes()),
      memory_(backend.allocate(zpd_offset_ + capacity * zpd_and_flags_bytes)) {}

Index BatchBuffer::pixel_bytes(const Program& program) {
  return program.input_bytes() + program.output_bytes() + zpd_and_flags_bytes;
}

Batch BatchBuffer::batch(Index first, Index count, Index interleave) const {
  std::byte* memory = memory_.get();
  return {.samples = memory + first * input_bytes_,
          .pixels = count,
          .interleave = interleave,
          .spectra = reinterpret_cast<float*>(memory + spectra_offset_) + first * output_floats_,
          .zpd = reinterpret_cast<std::int32_t*>(memory + zpd_offset_) + first,
          .flags = reinterpret_cast<std::uint32_t*>(memory + zpd_offset_) + capacity_ + first};
}

}  // namespace centerburst
