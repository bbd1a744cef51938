#pragma once

#include "datasets/cube.hpp"
#include "tools/view/held_copy.hpp"

namespace centerburst::view {

/// A file's cube that many recipes use. What the file says of itself is read once, since looking
/// for it takes time and follows links to other files.
class GrantedCube final : public CubeReader {
 public:
  explicit GrantedCube(std::shared_ptr<const CubeReader> file);

  /// Makes room for a copy of the samples, before any recipe uses the cube.
  void hold(Memory memory);
  /// Null if they stay in the file.
  [[nodiscard]] HeldCopy* copy() const { return copy_.get(); }
  [[nodiscard]] Index bytes() const { return volume(info_.shape) * info_.format.bytes(); }

  [[nodiscard]] const CubeInfo& info() const override { return info_; }
  [[nodiscard]] Axis describe_axis(Index axis) const override { return axes_.at(axis); }
  [[nodiscard]] std::vector<Attribute> attributes() const override { return attributes_; }
  [[nodiscard]] Measurement measurement() const override { return measurement_; }
  [[nodiscard]] std::vector<std::string> why_missing() const override {
    return file_->why_missing();
  }
  [[nodiscard]] Index scratch_bytes() const override { return copy_ ? 0 : file_->scratch_bytes(); }
  [[nodiscard]] const MappedFile* mapping() const override {
    return copy_ ? nullptr : file_->mapping();
  }
  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override {
    copy_ ? copy_->read(box, target, scratch) : file_->read(box, target, scratch);
  }
  [[nodiscard]] std::optional<ResidentArray> resident() const override {
    return copy_ ? copy_->resident() : std::nullopt;
  }

 private:
  std::shared_ptr<const CubeReader> file_;
  CubeInfo info_;
  std::vector<Axis> axes_;
  std::vector<Attribute> attributes_;
  Measurement measurement_;
  std::unique_ptr<HeldCopy> copy_;
};

}  // namespace centerburst::view
