#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "core/box.hpp"
#include "kernels/sweep_verdict.hpp"

namespace centerburst {

/// The arrays that a run may write.
enum class Part { spectra, flags, zpd, noise, phase, offsets, uncertainty, slips };
inline constexpr std::array all_parts{Part::spectra, Part::flags,   Part::zpd,         Part::noise,
                                      Part::phase,   Part::offsets, Part::uncertainty, Part::slips};

/// Something for each of those.
template <class T>
struct ByPart : std::array<T, all_parts.size()> {
  T& operator[](Part part) { return this->at(static_cast<std::size_t>(part)); }
  const T& operator[](Part part) const { return this->at(static_cast<std::size_t>(part)); }
};

/// The first tiles of a grid.
struct DoneTiles {
  Shape cell = {};
  Index count = 0;

  /// Whether a box of an array of those pixels lies within them.
  [[nodiscard]] bool cover(const Shape& pixels, const Box& box) const;
};

/// Where results go: a file, the caller's arrays, a table. Threads may write different pixels at
/// once. A box has all pixel axes, that of averaged sweeps too.
class Sink {
 public:
  virtual ~Sink() = default;

  /// A part that is not wanted is not written, nor computed if it has a chain of its own.
  [[nodiscard]] virtual bool wants(Part part) const = 0;

  /// Where the values of those pixels may be computed in place of being written, or null.
  [[nodiscard]] virtual void* place(Part /*part*/, const Box& /*pixels*/) { return nullptr; }

  virtual void write(Part part, const Box& pixels, const void* values) = 0;

  /// Comes before the first tile, for an input in host memory that has been surveyed. The slips are
  /// written from these.
  virtual void take_verdicts(std::span<const SweepVerdict> /*verdicts*/) {}

  /// If set, tiles must be made of whole boxes of this extent.
  [[nodiscard]] virtual std::optional<Shape> granule(Part /*part*/) const { return std::nullopt; }

  // For a sink that outlasts an interrupted run.

  /// What an earlier run has written, and the flags that it gave.
  [[nodiscard]] virtual DoneTiles earlier_tiles(Part /*part*/) const { return {}; }
  virtual void read_flags(const Box& /*pixels*/, std::uint32_t* /*flags*/) const {}

  /// All ranks call it together, every `run.checkpoint_seconds`.
  virtual void checkpoint(Part /*part*/, const DoneTiles& /*done*/) {}
};

/// Dense arrays of the caller's. Those in device memory serve only a Runner for that.
class ArraySink final : public Sink {
 public:
  /// `data` has so many bytes for each of those pixels. Null leaves the part out.
  void add(Part part, void* data, const Shape& pixels, Index pixel_bytes) {
    arrays_[part] = {static_cast<std::byte*>(data), pixels, pixel_bytes};
  }

  [[nodiscard]] bool wants(Part part) const override { return arrays_[part].data != nullptr; }
  [[nodiscard]] void* place(Part part, const Box& pixels) override;
  void write(Part part, const Box& pixels, const void* values) override;
  void take_verdicts(std::span<const SweepVerdict> verdicts) override;

 private:
  struct Target {
    std::byte* data = nullptr;
    Shape pixels;
    Index pixel_bytes = 0;
  };

  ByPart<Target> arrays_;
};

}  // namespace centerburst
