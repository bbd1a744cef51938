#include "datasets/file_scratch.hpp"

#include "core/thread_pool.hpp"
#include "datasets/raw_array.hpp"

namespace centerburst {
namespace {

class RowsInFile final : public SpilledRows {
 public:
  RowsInFile(File file, const Shape& pixels, Index row_bytes)
      : file_(std::move(file)), pixels_(pixels), row_bytes_(row_bytes) {}

  void read(const Box& place, const Box& box, void* rows) const override {
    at(place).read(box, rows);
  }

  void write(const Box& box, const void* rows) override {
    at(Box::whole(pixels_)).write(box, rows);
  }

 private:
  [[nodiscard]] RawArray at(const Box& place) const {
    return {file_, 0, place, row_bytes_, RawArray::Lifetime::scratch};
  }

  File file_;
  Shape pixels_;
  Index row_bytes_;
};

/// Keeps a source's blocks one after the other, so that each is a single write.
class UnpackedSource final : public Source {
 public:
  UnpackedSource(const Source& source, File file, Index workers, const Monitor& monitor)
      : storage_(source.storage()),
        blocks_(storage_.shape, storage_.block),
        block_bytes_(volume(storage_.block) * storage_.format.bytes()),
        file_(std::move(file)) {
    storage_.blocks_are_packed = false;
    storage_.scratch_bytes = 0;
    struct Buffers {
      std::vector<std::byte> samples;
      ReadScratch scratch;
    };
    ThreadPool pool(std::min(workers, blocks_.size()));
    std::vector<Buffers> buffers(pool.workers());
    Progress progress(monitor, "unpacking", volume(storage_.shape));
    pool.for_each(blocks_.size(), [&](Index worker, Index number) {
      auto& [samples, scratch] = buffers[worker];
      const Box block = blocks_[number];
      samples.resize(block_bytes_);
      source.read(block, samples.data(), scratch);
      file_.write(number * block_bytes_, samples.data(),
                  volume(block.extent) * storage_.format.bytes());
      progress.advance(volume(block.extent));
    });
  }

  [[nodiscard]] Storage storage() const override { return storage_; }

  void read(const Box& box, std::byte* target, ReadScratch& /*scratch*/) const override {
    blocks_.for_each_touched(box, [&](Index number) {
      RawArray(file_, number * block_bytes_, blocks_[number], storage_.format.bytes())
          .read(box, target);
    });
  }

 private:
  Storage storage_;
  Grid blocks_;
  Index block_bytes_;
  File file_;
};

}  // namespace

void FileScratch::require_room_for_tables(Index bytes) const {
  require_free_space(folder_, bytes, "keeping the sources' spectra in " + folder_.string());
}

std::unique_ptr<SpilledRows> FileScratch::spill(const Shape& pixels, Index row_bytes) const {
  return std::make_unique<RowsInFile>(File::scratch_in(folder_), pixels, row_bytes);
}

std::unique_ptr<Source> FileScratch::unpack(const Source& source, bool to_disk, Index workers,
                                            const Monitor& monitor) const {
  const Storage storage = source.storage();
  if (to_disk)
    require_free_space(folder_, volume(storage.shape) * storage.format.bytes(),
                       "unpacking the input in " + folder_.string());
  return std::make_unique<UnpackedSource>(
      source, to_disk ? File::scratch_in(folder_) : File::scratch_in_memory(), workers, monitor);
}

}  // namespace centerburst
