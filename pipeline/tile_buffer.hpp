#pragma once

#include <vector>

#include "kernels/backend.hpp"
#include "kernels/program.hpp"
#include "pipeline/geometry.hpp"

namespace centerburst {

/// Host memory for the samples, tables and results of tiles up to one extent. Each array is
/// allocated when it is first asked for, since a tile may lie in the caller's memory instead.
class TileBuffer {
 public:
  /// With all its arrays.
  static Index bytes(const Program& program, const Shape& extent);

  /// In the memory that suits `backend`, if there is one. Both must outlive this.
  TileBuffer(const Program& program, const Shape& extent, const Backend* backend = nullptr);

  std::byte* samples() { return array(0); }
  float* spectra() { return reinterpret_cast<float*>(array(1)); }
  std::int32_t* zpd() { return reinterpret_cast<std::int32_t*>(array(2)); }
  std::uint32_t* flags() { return reinterpret_cast<std::uint32_t*>(array(3)); }
  std::byte* table(TableSlot slot) { return array(4 + slot); }

  /// A tile whose samples and results lie here. It has no tables yet.
  Tile make_tile(const Box& pixels, Index interleave);

  /// Copies the samples and results of one pixel out of a finished tile, which lies in `memory`.
  /// The tables and the verdicts stay where they are.
  Tile copy_pixel(const Tile& tile, Index pixel, const Geometry& geometry, Memory memory);

 private:
  std::byte* array(Index number);

  const Program& program_;
  const Backend* backend_;
  std::vector<Index> bytes_;
  std::vector<HostBuffer> arrays_;
};

}  // namespace centerburst
