#pragma once

#include <variant>
#include <vector>

#include "core/overloaded.hpp"
#include "kernels/program.hpp"
#include "kernels/transform_kernel.hpp"

namespace centerburst {

/// Loads each pixel's samples as float64, applies some ops to them, and stores them.
struct SampleKernel {
  LoadOp load;
  std::vector<SampleOp> ops;
  /// float64 for binning and assembly, and else float32.
  bool stores_float64;
  /// All real parts and then all imaginary ones, as a transform reads them.
  bool stores_planes;
};

/// Ops that take a tile from one buffer to the next.
struct Kernel {
  /// As `source`: the tile's own samples.
  static constexpr Index input = -1;

  std::variant<SampleKernel, TransformKernel, op::Correlate, RowOp> work;
  /// The kernel whose output it reads.
  Index source;
  /// Of its output; see Program::region.
  Index level;
  /// Numbers in a row of its output, and bytes for a pixel.
  Index width;
  Index bytes;
  /// What a SampleKernel or a TransformKernel reads.
  SampleFormat format = {};
  /// These follow it, in place.
  std::vector<op::Call> calls = {};
  std::vector<op::InheritFlags> inherited_flags = {};
};

using KernelList = std::vector<Kernel>;

/// Groups a program's ops as both fast backends run them. The usual chain is one TransformKernel.
/// Other ops before the transform make a SampleKernel, and each one after it is a kernel of its
/// own. Complex samples and signed phases take a transform for each real row that they need.
///
/// A transform reads uint16, int16 and float32 as they are stored, and float64 if it is told to.
KernelList group_into_kernels(const Program& program, bool transform_reads_float64);

/// The first kernel of that kind, or null.
template <class Work>
const Work* find_kernel(const KernelList& kernels) {
  for (const Kernel& kernel : kernels) {
    if (const Work* work = std::get_if<Work>(&kernel.work)) return work;
  }
  return nullptr;
}

/// Calls `visit` with each view of each op in a kernel.
template <class Visit>
void for_each_view(Kernel& kernel, const Visit& visit) {
  std::visit(
      Overloaded{[&](SampleKernel& work) {
                   for_each_view(work.load, visit);
                   for (SampleOp& op : work.ops) for_each_view(op, visit);
                 },
                 [&](TransformKernel& work) {
                   visit(work.find_zpd.given);
                   if (work.ratio) visit(work.ratio->background);
                 },
                 [](op::Correlate& /*work*/) {}, [&](RowOp& work) { for_each_view(work, visit); }},
      kernel.work);
  for (op::InheritFlags& inherit : kernel.inherited_flags) visit(inherit.flags);
}

}  // namespace centerburst
