#pragma once

// The ops that the CPU shares with the GPU.

#include "kernels/cpu/simd/one_thread.hpp"
#include "kernels/kernel_list.hpp"

namespace centerburst::cpu::CENTERBURST_ISA {

/// A function for each op, as one for all would crowd the registers and compile slowly.
template <class Op, class... Arguments>
[[gnu::flatten, gnu::noinline]] void run_op(const Op& op, Arguments&... arguments) {
  op.template run<OneThread>(arguments...);
}

template <PathWork Work, class Path>
[[gnu::flatten, gnu::noinline]] void follow_path(const Path& path, PixelSamples& pixel) {
  PathLoader<OneThread, Path>(path, pixel).template run<Work>();
}

inline void correct(const LoadOp& load, std::span<const SampleOp> ops, const SampleRows& rows,
                    PixelSamples& pixel) {
  if (const auto* stored = std::get_if<op::Load>(&load)) run_op(*stored, pixel, rows);
  visit_path(load, [&]<PathWork Work>(const auto& path) { follow_path<Work>(path, pixel); });
  for (const SampleOp& any_op : ops) {
    if (pixel.is_usable()) std::visit([&](const auto& op) { run_op(op, pixel); }, any_op);
  }
}

inline void store_samples(const op::Store& store, const SampleRows& rows,
                          const PixelSamples& pixel) {
  run_op(store, pixel, rows);
}

[[gnu::flatten]] inline void run_rows(const RowOp& any_op, const RowBuffers& rows, Index first,
                                      Index end) {
  std::visit(
      [&](const auto& op) {
        for (Index pixel = first; pixel < end; ++pixel) run_on_row<OneThread>(op, rows, pixel);
      },
      any_op);
}

}  // namespace centerburst::cpu::CENTERBURST_ISA
