#pragma once

#include "core/host_buffer.hpp"

namespace centerburst {

/// An Eigen array whose values are yet to be set. Without huge pages, the reference would spend a
/// third of its time for a long scan in page faults.
template <class Array>
Array fresh_array(Index rows, Index columns = 1) {
  Array array(rows, columns);
  prefer_huge_pages(array.data(), array.size() * size_of<typename Array::Scalar>);
  return array;
}

}  // namespace centerburst
