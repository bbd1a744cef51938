#include "datasets/repeated_cube.hpp"

#include <algorithm>

namespace centerburst {
namespace {

class RepeatedCube final : public CubeReader {
 public:
  RepeatedCube(const CubeReader& source, Shape stored, const Shape& shape)
      : source_(source), stored_(stored), info_(source.info()) {
    const CubeInfo& own = source.info();
    info_.shape = shape;
    info_.block = Shape(shape.size(), 1);
    for (Index axis = 0; axis < std::ssize(stored_) && own_axes_.size() < own.shape.size();
         ++axis) {
      if (stored_[axis] != own.shape[own_axes_.size()]) continue;
      info_.block[axis] = own.block[own_axes_.size()];
      own_axes_.push_back(axis);
    }
  }

  [[nodiscard]] const CubeInfo& info() const override { return info_; }

  [[nodiscard]] Axis describe_axis(Index axis) const override {
    const auto own = std::ranges::find(own_axes_, axis);
    return own != own_axes_.end() && stored_[axis] == info_.shape[axis]
               ? source_.describe_axis(own - own_axes_.begin())
               : Axis{};
  }

  [[nodiscard]] Index scratch_bytes() const override {
    return source_.scratch_bytes() +
           (stored_ == info_.shape ? 0 : piece_samples() * info_.format.bytes());
  }

  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override {
    std::vector<std::byte> samples;
    for_each_repeat(stored_, box, [&](const Box& copy) {
      const Box common = intersect(copy, box);
      if (common == box) return source_.read(in_source(box, copy), target, scratch);
      Shape granule = info_.block;
      std::ranges::transform(granule, common.extent, granule.begin(), std::ranges::min);
      const Grid pieces(common.extent, grow_cell(common.extent, granule, piece_samples()));
      samples.resize(volume(pieces.cell()) * info_.format.bytes());
      for (Index number = 0; number < pieces.size(); ++number) {
        Box piece = pieces[number];
        std::ranges::transform(piece.start, common.start, piece.start.begin(), std::plus<>());
        source_.read(in_source(piece, copy), samples.data(), scratch);
        copy_overlap(piece, samples.data(), box, target, info_.format.bytes());
      }
    });
  }

 private:
  [[nodiscard]] Index piece_samples() const {
    return std::min(std::max(256 * kibibyte, volume(info_.block)), volume(stored_));
  }

  [[nodiscard]] Box in_source(const Box& box, const Box& copy) const {
    Box own;
    for (const Index axis : own_axes_) {
      own.start.push_back(box.start[axis] - copy.start[axis]);
      own.extent.push_back(box.extent[axis]);
    }
    return own;
  }

  const CubeReader& source_;
  Shape stored_;
  CubeInfo info_;
  /// Where the source's axes are among ours.
  std::vector<Index> own_axes_;
};

}  // namespace

std::unique_ptr<CubeReader> repeat_cube(const CubeReader& source, const Shape& stored,
                                        const Shape& shape) {
  return std::make_unique<RepeatedCube>(source, stored, shape);
}

}  // namespace centerburst
