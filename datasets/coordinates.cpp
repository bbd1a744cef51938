#include "datasets/coordinates.hpp"

#include <algorithm>

namespace centerburst {

Coordinates::Coordinates(Index length, Reader read) : length_(length) {
  if (length > piece_length) {
    read_ = std::move(read);
  } else {
    held_ = read(0, length);
  }
}

Coordinates::List Coordinates::read(Index first, Index count) const {
  if (read_) return read_(first, count);
  return std::visit(
      [&]<class Values>(const Values& all) -> List {
        return Values(all.begin() + first, all.begin() + first + count);
      },
      held_);
}

void Coordinates::for_each_piece(FunctionRef<void(Index, const List&)> visit) const {
  for (Index first = 0; first < length_; first += piece_length)
    visit(first, read(first, std::min(piece_length, length_ - first)));
}

void Coordinates::for_each_number(FunctionRef<void(Index, double)> visit) const {
  for_each_piece([&](Index first, const List& piece) {
    std::visit(
        [&]<class T>(const std::vector<T>& values) {
          if constexpr (std::is_arithmetic_v<T>) {
            for (const T value : values) visit(first++, static_cast<double>(value));
          }
        },
        piece);
  });
}

}  // namespace centerburst
