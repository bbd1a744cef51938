#pragma once

#include "core/backend.hpp"
#include "core/ops.hpp"

namespace centerburst {

/// Host memory for the samples and results of some pixels, in one block of the backend's choice.
class BatchBuffer {
 public:
  BatchBuffer(const Backend& backend, const Program& program, Index capacity);

  static Index pixel_bytes(const Program& program);

  [[nodiscard]] Index capacity() const { return capacity_; }
  [[nodiscard]] std::byte* samples() const { return memory_.get(); }
  /// `count` pixels from `first`, which is a multiple of `interleave`.
  [[nodiscard]] Batch batch(Index first, Index count, Index interleave = 1) const;

 private:
  Index capacity_;
  Index input_bytes_;
  Index output_floats_;
  Index spectra_offset_;
  Index zpd_offset_;
  HostBuffer memory_;
};

}  // namespace centerburst
