#pragma once

// Checks of the caller's arrays. They allocate nothing unless they refuse.

#include <span>
#include <string_view>
#include <vector>

#include "centerburst/array.hpp"
#include "centerburst/execution.hpp"
#include "core/box.hpp"

namespace centerburst {

/// An array with the name that messages give it.
struct NamedArray {
  std::string_view name;
  ConstArray array;

  [[nodiscard]] Index count() const;
  [[nodiscard]] Index bytes() const { return count() * array.format().bytes(); }

  /// Refuses a shape that no array has, and an address that `backend` cannot use for it.
  void check_memory(BackendKind backend) const;
  void require_host_memory() const;
  void require_format(SampleFormat format) const;
  /// The shape must be `leading` and then `trailing`.
  void require_shape(std::span<const Index> leading, std::span<const Index> trailing = {}) const;
  /// Returns the axes before those.
  [[nodiscard]] std::span<const Index> require_last_axes(std::span<const Index> trailing) const;
  /// Both must lie in the same kind of memory, and must not overlap.
  void require_apart_from(const NamedArray& other) const;
};

/// Refuses a shape or a format that no array has.
void check_layout(std::string_view name, SampleFormat format, std::span<const Index> shape);

}  // namespace centerburst
