#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <iterator>
#include <span>

#include "core/index.hpp"

namespace centerburst {

/// Lengths or coordinates along each axis, slowest first. Empty for a single element. It is a
/// vector that never allocates, so that neither does the geometry of a tile.
class Shape {
 public:
  using value_type = Index;
  using iterator = Index*;
  using const_iterator = const Index*;

  Shape() = default;
  Shape(std::initializer_list<Index> values) : Shape(values.begin(), values.end()) {}
  explicit Shape(std::span<const Index> values) : Shape(values.begin(), values.end()) {}
  explicit Shape(std::size_t rank, Index value = 0) {
    while (size_ < rank) push_back(value);
  }
  template <std::input_iterator Iterator>
  Shape(Iterator first, Iterator last) {
    for (; first != last; ++first) push_back(static_cast<Index>(*first));
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] const Index* begin() const { return values_.data(); }
  [[nodiscard]] const Index* end() const { return begin() + size_; }
  Index* begin() { return values_.data(); }
  Index* end() { return begin() + size_; }
  Index operator[](std::size_t axis) const { return values_[axis]; }
  Index& operator[](std::size_t axis) { return values_[axis]; }
  [[nodiscard]] Index front() const { return values_[0]; }
  [[nodiscard]] Index back() const { return end()[-1]; }
  Index& front() { return values_[0]; }
  Index& back() { return end()[-1]; }

  void push_back(Index value) {
    values_.at(size_) = value;
    ++size_;
  }
  void pop_back() { --size_; }

  bool operator==(const Shape& other) const { return std::ranges::equal(*this, other); }
  bool operator<(const Shape& other) const {
    return std::ranges::lexicographical_compare(*this, other);
  }

 private:
  /// As many axes as a file can have, though a cube may not.
  std::array<Index, 32> values_{};
  std::size_t size_ = 0;
};

}  // namespace centerburst
