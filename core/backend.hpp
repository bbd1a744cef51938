#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "centerburst/array.hpp"
#include "centerburst/execution.hpp"
#include "core/box.hpp"

namespace centerburst {

/// Some rows of a table. Pixel p has the row at (p - box.start) modulo box.extent.
struct TablePart {
  const void* rows;
  /// At first, one without rows.
  Box box = Box::whole({0});
  /// Rows on the device serve a batch in host memory too, and are not copied.
  Memory memory = Memory::host;
};

/// A tile to restore, and where its results go. The memory is the caller's.
struct Batch {
  /// The pixels that come out. Program::region tells which have samples, and which a ZPD.
  Box tile;
  const void* samples = nullptr;
  /// The samples are stored as [pixels / interleave][sample][interleave]: 1 when the OPD is the
  /// last axis, and all pixels for a stack of frames.
  Index interleave = 1;
  float* spectra = nullptr;
  std::int32_t* zpd = nullptr;
  std::uint32_t* flags = nullptr;
  /// For each of the program's tables. What a table holds must not change while a runner lives.
  std::vector<TablePart> tables = {};
  /// Only loads the kernels: callbacks are left out.
  bool is_rehearsal = false;

  [[nodiscard]] Index pixels() const { return volume(tile.extent); }
};

struct RunnerSeconds {
  double upload = 0;
  double compute = 0;
  double download = 0;

  RunnerSeconds& operator+=(const RunnerSeconds& other) {
    upload += other.upload;
    compute += other.compute;
    download += other.download;
    return *this;
  }
};

/// One thread's workspace. Work overlaps because several runners of a backend run at once.
class TileRunner {
 public:
  virtual ~TileRunner() = default;
  /// Restores a batch in host memory, and returns when the results are there.
  virtual RunnerSeconds run(const Batch& batch) = 0;
};

/// One stream's workspace, for batches that are already on the device.
class StreamRunner {
 public:
  virtual ~StreamRunner() = default;
  /// Allocates nothing and does not synchronise.
  virtual void enqueue(const Batch& batch, CudaStream stream) = 0;
};

/// Uninitialised host memory, aligned for any vector.
using HostBuffer = std::unique_ptr<std::byte, void (*)(std::byte*)>;

HostBuffer allocate_pageable(Index bytes);

/// Host memory that a backend takes beside the batches.
struct Footprint {
  Index shared_bytes = 0;
  Index runner_bytes = 0;
  /// What a runner takes on top of that for tiles of an extent.
  std::function<Index(const Shape&)> tile_bytes = [](const Shape& /*tile*/) { return 0; };
};

/// A plan made ready for one kind of processor. Immutable, so threads may share it.
class Backend {
 public:
  virtual ~Backend() = default;

  /// The processor and the code path, for people.
  [[nodiscard]] virtual std::string description() const = 0;
  /// The runner takes tiles up to that extent, and must not outlive this backend.
  [[nodiscard]] virtual std::unique_ptr<TileRunner> make_runner(const Shape& tile) const = 0;
  /// The same for a backend that has a device, and else null.
  [[nodiscard]] virtual std::unique_ptr<StreamRunner> make_stream_runner(
      const Shape& /*tile*/) const {
    return nullptr;
  }
  /// The kind of host memory from which runners work fastest.
  [[nodiscard]] virtual HostBuffer allocate(Index bytes) const { return allocate_pageable(bytes); }
};

}  // namespace centerburst
