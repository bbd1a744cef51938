#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "centerburst/array.hpp"
#include "centerburst/execution.hpp"
#include "core/box.hpp"
#include "core/host_buffer.hpp"
#include "kernels/sweep_verdict.hpp"

namespace centerburst {

/// Some rows of a table. Pixel p has the row at (p - box.start) modulo box.extent.
struct TablePart {
  const void* rows;
  /// At first, one without rows.
  Box box = Box::whole({0});
  /// Rows on the device serve a tile in host memory too, and are not copied.
  Memory memory = Memory::host;
};

/// A box within a larger one, which an array holds.
struct ArrayPart {
  Box array;
  Box box;
};

/// Some pixels to restore at once: where their samples are, and where their results go. The memory
/// is the caller's.
struct Tile {
  /// The pixels that come out. Program::region tells which have samples, and which a ZPD.
  Box box;
  const void* samples = nullptr;
  /// The samples are stored as [pixels / interleave][sample][interleave]: 1 when the OPD is the
  /// last axis, and all pixels for a stack of frames.
  Index interleave = 1;
  float* spectra = nullptr;
  std::int32_t* zpd = nullptr;
  std::uint32_t* flags = nullptr;
  /// For each of the program's tables. What a table holds must not change while an executor lives.
  std::vector<TablePart> tables = {};
  /// On the sweeps of the array that the tile is from, and in the tile's kind of memory. They are
  /// at most Program::sweeps, and none if it has had no survey.
  std::span<const SweepVerdict> verdicts = {};
  /// If set, `samples` is a whole array in pinned memory, from which the GPU fetches this part.
  std::optional<ArrayPart> samples_part = {};
  /// If set, `spectra` is a whole pinned array of these pixels, into which the GPU writes its part.
  std::optional<Box> spectra_array = {};
  /// For a tile in device memory.
  CudaStream stream = nullptr;
  /// Only makes the GPU load its kernels: callbacks are left out.
  bool is_warm_up = false;

  [[nodiscard]] Index pixels() const { return volume(box.extent); }
  /// The pixels that `spectra` has room for.
  [[nodiscard]] const Box& spectra_box() const { return spectra_array ? *spectra_array : box; }
};

struct TileSeconds {
  double upload = 0;
  double compute = 0;
  double download = 0;

  TileSeconds& operator+=(const TileSeconds& other) {
    upload += other.upload;
    compute += other.compute;
    download += other.download;
    return *this;
  }
};

/// Runs a backend's kernels on one tile at a time, in a workspace of its own.
class Executor {
 public:
  virtual ~Executor() = default;

  /// For host memory it returns when the results are there. For device memory it only adds work to
  /// the tile's stream, and times nothing.
  virtual TileSeconds run(const Tile& tile) = 0;
};

/// The host memory that a backend takes beside the tiles.
struct Footprint {
  Index shared_bytes = 0;
  Index executor_bytes = 0;
  /// What an executor takes on top of that for tiles of an extent.
  std::function<Index(const Shape&)> tile_bytes = [](const Shape& /*extent*/) { return 0; };
};

/// A program made ready for one kind of processor. Immutable, so threads may share it.
class Backend {
 public:
  virtual ~Backend() = default;

  /// The processor and the code path, for people.
  [[nodiscard]] virtual std::string description() const = 0;

  /// For tiles up to that extent, in that kind of memory. It must not outlive this backend.
  [[nodiscard]] virtual std::unique_ptr<Executor> make_executor(const Shape& extent,
                                                                Memory memory) const = 0;

  /// The kind of host memory from which its executors work fastest.
  [[nodiscard]] virtual HostBuffer allocate(Index bytes) const { return allocate_pageable(bytes); }
};

}  // namespace centerburst
