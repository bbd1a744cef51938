#include "tools/view/held_copy.hpp"

#include <algorithm>

#include "core/thread_pool.hpp"

namespace centerburst::view {

HeldCopy::HeldCopy(std::shared_ptr<const Source> original, Memory memory)
    : original_(std::move(original)),
      array_(original_->storage().shape, original_->storage().format, memory) {}

void HeldCopy::fill(Index threads, Index memory_bytes, const Monitor& monitor) {
  if (is_filled_) return;
  constexpr Index wanted_piece_bytes = 8 * mebibyte;
  const Storage stored = original_->storage();
  const Index sample_bytes = stored.format.bytes();
  if (!pieces_) {
    const Index samples = std::min(wanted_piece_bytes, memory_bytes / threads) / sample_bytes;
    Shape block = stored.block;
    std::ranges::transform(block, stored.shape, block.begin(), std::ranges::min);
    if (!stored.blocks_are_packed && volume(block) > samples) block = Shape(block.size(), 1);
    pieces_.emplace(stored.shape, grow_cell(stored.shape, block, samples));
    is_copied_.resize(pieces_->size());
  }
  const Index piece_bytes = volume(pieces_->cell()) * sample_bytes;
  ThreadPool pool(std::clamp<Index>(memory_bytes / (piece_bytes + stored.scratch_bytes), 1,
                                    std::min(threads, pieces_->size())));
  std::vector<std::pair<std::vector<std::byte>, ReadScratch>> buffers(pool.workers());
  Progress progress(monitor, "reading the file", pieces_->size());
  pool.for_each(pieces_->size(), [&](Index worker, Index number) {
    if (is_copied_[number] == 0) {
      auto& [samples, scratch] = buffers[worker];
      const Box piece = (*pieces_)[number];
      samples.resize(piece_bytes);
      original_->read(piece, samples.data(), scratch);
      array_.write(piece, samples.data());
      is_copied_[number] = 1;
    }
    progress.advance(1);
  });
  is_filled_ = true;
}

void HeldCopy::read(const Box& box, std::byte* target, ReadScratch& scratch) const {
  is_filled_ ? array_.read(box, target, scratch) : original_->read(box, target, scratch);
}

}  // namespace centerburst::view
