#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "core/overloaded.hpp"
#include "kernels/program.hpp"
#include "kernels/transform_kernel.hpp"

namespace centerburst {

/// If the load follows a moving scene, calls visit<Work>(path), so that each kind of work has code
/// of its own.
template <class Visit>
void visit_path(const LoadOp& load, const Visit& visit) {
  const auto with_work = [&](const auto& path) {
    using enum PathWork;
    const FrameView::Task task = path.frames.task;
    if (task == FrameView::Task::across_only) return visit.template operator()<shift>(path);
    if (task == FrameView::Task::along_only) return visit.template operator()<from_shifted>(path);
    if (path.taps_along().knots.size == 0) return visit.template operator()<linear>(path);
    visit.template operator()<from_frames>(path);
  };
  if (const auto* assemble = std::get_if<op::Assemble>(&load)) with_work(*assemble);
  if (const auto* steady = std::get_if<op::Steady>(&load)) with_work(*steady);
}

/// Loads each pixel's samples, applies some ops to them, and stores them.
struct SampleKernel {
  /// Where the imaginary parts go.
  enum class Order {
    pairs,
    rows,    ///< after the pixel's real parts
    planes,  ///< after those of all pixels, as a transform reads them
  };

  LoadOp load;
  /// Empty if the load follows a moving scene.
  std::vector<SampleOp> ops;
  HandedOn numbers;
  Order order;
  Index samples;

  [[nodiscard]] PixelOrder pixel_order(const SampleRows& rows) const;
};

/// Corrects the real readings of push-broom frames and collects them into lines, on an even path.
/// Each column keeps its terms of the corrections at hand while it goes from frame to frame.
struct LineKernel {
  std::vector<ReadingOp> ops;
  op::Assemble assemble;
  /// Precise or levelled.
  HandedOn numbers;
};

/// Takes rows of samples through a matrix.
struct MapKernel {
  op::MapSamples map;
  /// What it reads and writes: Precise numbers, or else float32.
  bool is_precise;
};

/// Ops that take a tile from one buffer to the next.
struct Kernel {
  /// As `source`: the tile's own samples.
  static constexpr Index input = -1;

  std::variant<SampleKernel, LineKernel, MapKernel, TransformKernel, op::Correlate, RowOp> work;
  /// The kernel whose output it reads.
  Index source;
  /// Of its output; see Program::region.
  Index level;
  /// Numbers in a row of its output, and bytes for a pixel.
  Index width;
  Index bytes;
  /// What a kernel on samples reads. Precise numbers count as float64.
  SampleFormat format = {};
  /// These follow it, in place.
  std::vector<op::Call> calls = {};
  std::vector<op::InheritFlags> inherited_flags = {};
};

using KernelList = std::vector<Kernel>;

/// What a backend's TransformKernel can do.
struct TransformAbilities {
  /// Without a prologue, as all read uint16, int16 and float32.
  bool reads_float64;
  /// Whether it has room for this prologue and epilogue.
  std::function<bool(const TransformKernel&)> has_room;
};

/// Groups a program's ops as both fast backends run them. As much as possible joins one
/// TransformKernel; docs/kernels.md gives the reason for each boundary that remains.
KernelList group_into_kernels(const Program& program, const TransformAbilities& abilities);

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
  const auto of_all = [&](auto& ops) {
    for (auto& op : ops) for_each_view(op, visit);
  };
  std::visit(
      Overloaded{[&](SampleKernel& work) {
                   for_each_view(work.load, visit);
                   of_all(work.ops);
                 },
                 [&](LineKernel& work) {
                   of_all(work.ops);
                   for_each_own_view(work.assemble, visit);
                 },
                 [&](MapKernel& work) { for_each_own_view(work.map, visit); },
                 [&](TransformKernel& work) {
                   of_all(work.prologue);
                   for_each_own_view(work.find_zpd, visit);
                   visit(work.slips);
                   of_all(work.epilogue);
                 },
                 [](op::Correlate& /*work*/) {}, [&](RowOp& work) { for_each_view(work, visit); }},
      kernel.work);
  for (op::InheritFlags& inherit : kernel.inherited_flags) visit(inherit.flags);
}

}  // namespace centerburst
