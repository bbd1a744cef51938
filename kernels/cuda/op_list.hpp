#pragma once

#include <cstring>
#include <stdexcept>
#include <variant>

#include "kernels/op.hpp"

namespace centerburst::cuda {

template <class AnyOp, int Capacity>
class OpList;

/// Ops of several kinds, end to end, as one argument of a kernel. A thread then reads them from the
/// constant cache, and a launch needs no upload.
template <class... Ops, int Capacity>
class OpList<std::variant<Ops...>, Capacity> {
 public:
  using AnyOp = std::variant<Ops...>;

  static bool has_room_for(std::span<const AnyOp> ops) {
    Index bytes = 0;
    for (const AnyOp& op : ops) bytes += bytes_for(op);
    return bytes <= Capacity;
  }

  /// `width` is handed back with the op.
  void add(const AnyOp& any_op, Index width = 0) {
    const Header header{static_cast<std::int16_t>(any_op.index()),
                        static_cast<std::int16_t>(bytes_for(any_op)), static_cast<int>(width)};
    if (used_ + header.bytes > Capacity) throw std::logic_error("a kernel has too many ops");
    std::memcpy(bytes_.values + used_, &header, sizeof header);
    std::visit(
        [&](const auto& op) {
          static_assert(std::is_trivially_copyable_v<std::remove_cvref_t<decltype(op)>>);
          std::memcpy(bytes_.values + used_ + sizeof header, &op, sizeof op);
        },
        any_op);
    used_ += header.bytes;
  }

  [[nodiscard]] CENTERBURST_INLINE bool empty() const { return used_ == 0; }

  /// Calls visit(op, width).
  template <class Visit>
  CENTERBURST_TEAM_CODE void for_each(const Visit& visit) const {
    CENTERBURST_KEEP_LOOP
    for (int offset = 0; offset < used_;) {
      const Header header = *reinterpret_cast<const Header*>(bytes_.values + offset);
      const unsigned char* op = bytes_.values + offset + sizeof header;
      int kind = 0;
      static_cast<void>(((header.kind == kind++ &&
                          (visit(*reinterpret_cast<const Ops*>(op), header.width), true)) ||
                         ...));
      offset += header.bytes;
    }
  }

 private:
  struct alignas(8) Header {
    std::int16_t kind;
    std::int16_t bytes;
    int width;
  };

  static Index bytes_for(const AnyOp& any_op) {
    const Index own = std::visit([]<class T>(const T& /*op*/) { return size_of<T>; }, any_op);
    return size_of<Header> + round_up(own, size_of<Header>);
  }

  int used_ = 0;
  alignas(Header) Registers<unsigned char, Capacity> bytes_ = {};
};

/// The most that every GPU and release of CUDA takes for a kernel's arguments, these among them.
inline constexpr std::size_t most_argument_bytes = 4096;
using SampleOpList = OpList<SampleOp, 2048>;
using ReadingOpList = OpList<ReadingOp, 2048>;
using RowOpList = OpList<RowOp, 1152>;

template <class List>
List list_of(const std::vector<typename List::AnyOp>& ops) {
  List list;
  for (const auto& op : ops) list.add(op);
  return list;
}

}  // namespace centerburst::cuda
