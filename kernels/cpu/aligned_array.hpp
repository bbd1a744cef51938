#pragma once

#include <algorithm>

#include "core/host_buffer.hpp"

namespace centerburst::cpu {

/// A zeroed array that starts on a cache line.
template <class T>
class AlignedArray {
 public:
  explicit AlignedArray(Index size = 0) : memory_(allocate_pageable(size * size_of<T>)) {
    std::fill_n(data(), size, T{});
  }

  [[nodiscard]] T* data() { return reinterpret_cast<T*>(memory_.get()); }
  [[nodiscard]] const T* data() const { return reinterpret_cast<const T*>(memory_.get()); }

 private:
  HostBuffer memory_;
};

}  // namespace centerburst::cpu
