#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "core/function_ref.hpp"
#include "core/index.hpp"

namespace centerburst {

/// The numbers or labels along an axis, or none. They can be more than the memory budget, so long
/// ones stay in their file and come in pieces.
class Coordinates {
 public:
  using List = std::variant<std::vector<Index>, std::vector<float>, std::vector<double>,
                            std::vector<std::string>>;
  /// Gives lists of one type.
  using Reader = std::function<List(Index first, Index count)>;
  static constexpr Index piece_length = 65536;

  Coordinates() = default;
  template <class T>
  Coordinates(std::vector<T> all) : length_(std::ssize(all)), held_(std::move(all)) {}
  Coordinates(Index length, Reader read);

  [[nodiscard]] bool empty() const { return length_ == 0; }
  [[nodiscard]] Index size() const { return length_; }
  [[nodiscard]] List read(Index first, Index count) const;
  void for_each_piece(FunctionRef<void(Index first, const List&)> visit) const;
  /// Visits none if they are labels.
  void for_each_number(FunctionRef<void(Index position, double)> visit) const;

  /// Long ones count as different.
  [[nodiscard]] bool is_same_as(const Coordinates& other) const {
    return !read_ && !other.read_ && held_ == other.held_;
  }

 private:
  Index length_ = 0;
  List held_;
  /// Empty if they are held.
  Reader read_;
};

}  // namespace centerburst
