#pragma once

#include "datasets/cube.hpp"

namespace centerburst {

/// A program's own array, as a source beside files.
class ArrayCube final : public CubeReader {
 public:
  explicit ArrayCube(const ConstArray& array)
      : source_(array), info_{"array",        source_.storage().shape,
                              array.format(), source_.storage().block,
                              false,          {}} {}

  [[nodiscard]] const CubeInfo& info() const override { return info_; }
  [[nodiscard]] Axis describe_axis(Index /*axis*/) const override { return {}; }
  [[nodiscard]] Index scratch_bytes() const override { return 0; }
  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override {
    source_.read(box, target, scratch);
  }

 private:
  ArraySource source_;
  CubeInfo info_;
};

}  // namespace centerburst
