#pragma once

#include <functional>
#include <string_view>

#include "centerburst/array.hpp"
#include "centerburst/execution.hpp"

namespace centerburst {

/// Some pixels, as the stages before a callback leave them.
struct StageView {
  /// Float32, real or complex, to be changed in place. The last axis has the samples or the bins,
  /// and the others are those of the pixels, sweeps included.
  Array values;
  /// Where these pixels start along each of those axes.
  std::span<const std::int64_t> origin;
  /// For each pixel, in the same kind of memory. `zpd` is null before the ZPD is found, and after
  /// sweeps or neighbours are joined.
  const std::int32_t* zpd;
  const std::uint32_t* flags;
  /// Work on device memory goes onto this stream.
  CudaStream stream;
  /// The same as `flags`. The stage may add any but `flag::unusable`, which follow from the values.
  std::uint32_t* writable_flags = nullptr;
  /// The coordinates along the last axis, in host memory, named as in Products.
  std::span<const double> axis = {};
  std::string_view axis_name = {};
  std::string_view axis_unit = {};
};

/// A stage of the caller's own. It must treat each pixel alone, and the same way every time: it
/// gets the pixels in pieces, on several threads at once, and those of backgrounds and blackbodies
/// too. With the cuda backend the view is of device memory, except when validation calls it.
using Callback = std::function<void(const StageView&)>;

}  // namespace centerburst
