#include "pipeline/source.hpp"

#include <algorithm>
#include <functional>

namespace centerburst {
namespace {

class RepeatedSource final : public Source {
 public:
  RepeatedSource(std::shared_ptr<const Source> source, const Shape& stored, const Shape& shape)
      : source_(std::move(source)), stored_(stored), storage_(source_->storage()) {
    const Storage own = storage_;
    storage_.shape = shape;
    storage_.block = Shape(shape.size(), 1);
    for (Index axis = 0; axis < std::ssize(stored_) && own_axes_.size() < own.shape.size();
         ++axis) {
      if (stored_[axis] != own.shape[own_axes_.size()]) continue;
      storage_.block[axis] = own.block[own_axes_.size()];
      own_axes_.push_back(axis);
    }
    if (stored != shape) storage_.scratch_bytes += piece_samples() * storage_.format.bytes();
  }

  [[nodiscard]] Storage storage() const override { return storage_; }

  void release_mapping() const override { source_->release_mapping(); }

  [[nodiscard]] std::optional<ResidentArray> resident() const override {
    const auto array = source_->resident();
    return array ? std::optional(ResidentArray{array->data, Box::whole(stored_)}) : std::nullopt;
  }

  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override {
    std::vector<std::byte> samples;
    for_each_repeat(stored_, box, [&](const Box& copy) {
      const Box common = intersect(copy, box);
      if (common == box) return source_->read(in_source(box, copy), target, scratch);
      Shape granule = storage_.block;
      std::ranges::transform(granule, common.extent, granule.begin(), std::ranges::min);
      const Grid pieces(common.extent, grow_cell(common.extent, granule, piece_samples()));
      samples.resize(volume(pieces.cell()) * storage_.format.bytes());
      for (Index number = 0; number < pieces.size(); ++number) {
        Box piece = pieces[number];
        std::ranges::transform(piece.start, common.start, piece.start.begin(), std::plus<>());
        source_->read(in_source(piece, copy), samples.data(), scratch);
        copy_overlap(piece, samples.data(), box, target, storage_.format.bytes());
      }
    });
  }

 private:
  [[nodiscard]] Index piece_samples() const {
    return std::min(std::max(256 * kibibyte, volume(storage_.block)), volume(stored_));
  }

  [[nodiscard]] Box in_source(const Box& box, const Box& copy) const {
    Box own;
    for (const Index axis : own_axes_) {
      own.start.push_back(box.start[axis] - copy.start[axis]);
      own.extent.push_back(box.extent[axis]);
    }
    return own;
  }

  std::shared_ptr<const Source> source_;
  Shape stored_;
  Storage storage_;
  /// Where the source's axes are among ours.
  std::vector<Index> own_axes_;
};

}  // namespace

ArraySource::ArraySource(const ConstArray& array)
    : ArraySource(
          {array.data(), Box::whole(array.shape().empty() ? Shape{1} : Shape(array.shape()))},
          array.format()) {}

Storage ArraySource::storage() const {
  const Shape& shape = array_.box.extent;
  return {.shape = shape, .format = format_, .block = Shape(shape.size(), 1), .is_resident = true};
}

void ArraySource::read(const Box& box, std::byte* target, ReadScratch& /*scratch*/) const {
  copy_overlap(array_.box, array_.data, box, target, format_.bytes());
}

std::shared_ptr<const Source> repeat_source(std::shared_ptr<const Source> source,
                                            const Shape& stored, const Shape& shape) {
  return std::make_shared<RepeatedSource>(std::move(source), stored, shape);
}

std::vector<double> read_as_doubles(const Source& source, const Box& box) {
  const SampleFormat format = source.storage().format;
  return visit_type(format.type, [&]<class T>(T) {
    std::vector<T> stored(volume(box.extent) * format.parts());
    ReadScratch scratch;
    source.read(box, reinterpret_cast<std::byte*>(stored.data()), scratch);
    return std::vector<double>(stored.begin(), stored.end());
  });
}

}  // namespace centerburst
