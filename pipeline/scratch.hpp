#pragma once

#include <memory>

#include "pipeline/monitor.hpp"
#include "pipeline/source.hpp"

namespace centerburst {

/// An array of rows that is kept outside memory. Threads may use different rows at once.
class SpilledRows {
 public:
  virtual ~SpilledRows() = default;

  /// Fills the part of `box` that the array covers if it is laid at `place`.
  virtual void read(const Box& place, const Box& box, void* rows) const = 0;
  virtual void write(const Box& box, const void* rows) = 0;
};

/// Room for what does not fit `run.memory_mb`. Only a plan for stored sources asks for it.
class Scratch {
 public:
  virtual ~Scratch() = default;

  /// Refuses at once if the tables that are to be spilled will not fit.
  virtual void require_room_for_tables(Index bytes) const = 0;
  [[nodiscard]] virtual std::unique_ptr<SpilledRows> spill(const Shape& pixels,
                                                           Index row_bytes) const = 0;

  /// Unpacks each block of a source once, on so many threads. The result reads any box cheaply.
  [[nodiscard]] virtual std::unique_ptr<Source> unpack(const Source& source, bool to_disk,
                                                       Index workers,
                                                       const Monitor& monitor) const = 0;
};

}  // namespace centerburst
