#pragma once

#include <atomic>

#include "pipeline/held_array.hpp"
#include "pipeline/monitor.hpp"

namespace centerburst::view {

/// Copies a source into a HeldArray, piece by piece, so that a cancelled copy can go on.
class HeldCopy final : public Source {
 public:
  HeldCopy(std::shared_ptr<const Source> original, Memory memory);

  /// One thread at a time calls it. Its buffers take up to `memory_bytes`, or one packed block.
  void fill(Index threads, Index memory_bytes, const Monitor& monitor);
  [[nodiscard]] const HeldArray& array() const { return array_; }

  // These come from the original until the copy is filled.
  [[nodiscard]] Storage storage() const override { return array_.storage(); }
  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override;
  [[nodiscard]] std::optional<ResidentArray> resident() const override {
    return is_filled_ ? array_.resident() : std::nullopt;
  }

 private:
  std::shared_ptr<const Source> original_;
  HeldArray array_;
  std::optional<Grid> pieces_;
  /// For each piece. Not bits, since threads set them at once.
  std::vector<char> is_copied_;
  std::atomic<bool> is_filled_ = false;
};

}  // namespace centerburst::view
