#pragma once

#include <functional>
#include <optional>

#include "core/program.hpp"
#include "kernels/chain.hpp"
#include "kernels/steps/steps.hpp"

namespace centerburst {

/// A program's ops as the fast backends run them: a list of legs, each from one buffer to the next.
///
/// The usual chain is a single leg. What precedes it is a head, and what follows runs one op at a
/// time. Complex samples and signed phases take the chain once for each real row that they need.
struct Schedule {
  struct HeadLeg {
    HeadStart start;
    std::vector<HeadStep> steps;
    /// float64 for binning and assembly, and else float32.
    bool stores_float64;
    /// All real parts and then all imaginary ones, for chains.
    bool stores_planes;
  };

  struct ChainLeg {
    /// A position in `chains`.
    Index chain;
    TableView given_zpd;
    /// Taken while the spectrum is still in the cache.
    std::optional<step::Ratio> ratio = {};
  };

  /// Runs `correlation`.
  struct CorrelationLeg {};

  /// A caller's function, on a leg's output in place.
  struct Call {
    op::Call op;
    bool is_complex;
  };

  struct Leg {
    std::variant<HeadLeg, ChainLeg, CorrelationLeg, ValueStep> work;
    /// The leg whose output it reads, or -1 for the batch's samples.
    Index source;
    /// Of its output; see Program::region.
    Index level;
    /// Numbers in a row of its output, and bytes for a pixel.
    Index width;
    Index bytes;
    /// What a head or a chain reads.
    SampleFormat input = {};
    std::vector<Call> calls = {};
  };

  /// What differs between the backends.
  struct Target {
    /// Whether a chain reads float64 samples, besides uint16, int16 and float32.
    bool reads_float64 = false;
    /// Gives the address at which kernels find a constant array. By default that is its own.
    std::function<const void*(std::span<const std::byte>)> place = {};
  };

  Schedule(Program source, const Target& target);

  [[nodiscard]] bool has_head() const;

  Program program;
  std::vector<Chain> chains;
  std::optional<op::Correlate> correlation;
  std::vector<Leg> legs;
  /// The tables of flags that the pixels take on after the last leg of the table's level.
  std::vector<TableSlot> inherited_flags;
};

}  // namespace centerburst
