#pragma once

#include <atomic>

#include "datasets/cube.hpp"
#include "pipeline/held_array.hpp"
#include "pipeline/monitor.hpp"

namespace centerburst::view {

/// Copies a source into a HeldArray, piece by piece, so that a cancelled copy can go on.
class HeldCopy final : public Source {
 public:
  HeldCopy(std::shared_ptr<const Source> original, Memory memory);

  /// One thread at a time calls it. Its buffers take up to `memory_bytes`, or one packed block.
  void fill(Index threads, Index memory_bytes, const Monitor& monitor);
  [[nodiscard]] bool is_filled() const { return is_filled_; }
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

/// A file's cube with all that it says of itself, whose samples come from a copy.
class HeldCube final : public CubeReader {
 public:
  HeldCube(std::shared_ptr<const CubeReader> file, std::shared_ptr<const HeldCopy> copy);

  [[nodiscard]] const CubeInfo& info() const override { return info_; }
  [[nodiscard]] Axis describe_axis(Index axis) const override { return file_->describe_axis(axis); }
  [[nodiscard]] std::vector<Attribute> attributes() const override { return file_->attributes(); }
  [[nodiscard]] Measurement measurement() const override { return file_->measurement(); }
  [[nodiscard]] std::vector<std::string> why_missing() const override {
    return file_->why_missing();
  }
  [[nodiscard]] Index scratch_bytes() const override { return 0; }
  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override {
    copy_->read(box, target, scratch);
  }
  [[nodiscard]] std::optional<ResidentArray> resident() const override { return copy_->resident(); }

 private:
  std::shared_ptr<const CubeReader> file_;
  std::shared_ptr<const HeldCopy> copy_;
  CubeInfo info_;
};

}  // namespace centerburst::view
