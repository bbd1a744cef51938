#include "tools/results/result_arrays.hpp"

#include <algorithm>

#include "core/thread_pool.hpp"
#include "kernels/cuda/band_image.hpp"

namespace centerburst {
namespace {

constexpr Index result_tile_bytes = 2 * mebibyte;

/// One thread's way to read the rows of one array.
class RowReader {
 public:
  /// Null without an array. It holds until the next call.
  template <class T>
  const T* read(const Source* array, const Box& pixels) {
    if (array == nullptr) return nullptr;
    const Storage storage = array->storage();
    const Box box = pixels.with_whole_axis(std::ssize(pixels.start), storage.shape.back());
    if (const auto held = array->resident(); held && is_contiguous(box, held->box.extent)) {
      return reinterpret_cast<const T*>(static_cast<const std::byte*>(held->data) +
                                        held->box.offset_of(box.start) * storage.format.bytes());
    }
    rows_.resize(volume(box.extent) * storage.format.bytes());
    array->read(box, rows_.data(), scratch_);
    return reinterpret_cast<const T*>(rows_.data());
  }

 private:
  std::vector<std::byte> rows_;
  ReadScratch scratch_;
};

}  // namespace

ResultArrays::ResultArrays(Arrays arrays, const Shape& pixels, Index threads, Index memory_bytes)
    : arrays_(std::move(arrays)), pixels_(pixels), threads_(threads), memory_bytes_(memory_bytes) {
  Shape block(pixels.size(), 1);
  Index scratch_bytes = 0;
  if (arrays_.values) {
    const Storage storage = arrays_.values->storage();
    row_bytes_ = storage.shape.back() * storage.format.bytes();
    scratch_bytes = storage.scratch_bytes;
    if (storage.blocks_are_packed) block = without_axis(storage.block, std::ssize(pixels));
  }
  const Index pixel_bytes = row_bytes_ + 2 * size_of<std::int32_t>;
  tile_ = grow_cell(pixels, block, std::min(result_tile_bytes, memory_bytes) / pixel_bytes);
  workers_ =
      std::clamp<Index>(memory_bytes / (volume(tile_) * pixel_bytes + scratch_bytes), 1, threads);
}

void ResultArrays::visit(const BoxList& boxes, const Monitor& monitor,
                         const Visitor& visitor) const {
  if (boxes.count == 0) return;
  struct Readers {
    RowReader values;
    RowReader flags;
    RowReader zpds;
  };
  ThreadPool pool(std::min(workers_, boxes.count));
  std::vector<Readers> readers(pool.workers());
  const std::vector<std::uint32_t> no_flags(arrays_.flags ? 0 : volume(tile_));
  Progress progress(monitor, "reading", boxes.count);
  pool.for_each(boxes.count, [&](Index worker, Index number) {
    auto& [values, flags, zpds] = readers[worker];
    const Box box = boxes.at(number);
    visitor({box, values.read<float>(arrays_.values.get(), box),
             arrays_.flags ? flags.read<std::uint32_t>(arrays_.flags.get(), box) : no_flags.data(),
             zpds.read<std::int32_t>(arrays_.zpds.get(), box), box});
    progress.advance(1);
  });
}

std::unique_ptr<const ResultTiles> ResultArrays::shortcut(
    const std::optional<BandMeasure>& measure) const {
  Arrays fewer = arrays_;
  fewer.values = nullptr;
  if (measure) {
    const auto* spectra = dynamic_cast<const HeldArray*>(arrays_.values.get());
    if (spectra == nullptr || spectra->memory() == Memory::host) return nullptr;
    spectra->make_current();
    auto image = std::make_shared<HeldArray>(with_axis(pixels_, std::ssize(pixels_), 1),
                                             SampleFormat{SampleType::float32}, Memory::device);
    cuda::enqueue_band_image(*measure, reinterpret_cast<const float*>(spectra->data()),
                             row_bytes_ / size_of<float>, volume(pixels_),
                             reinterpret_cast<float*>(image->data()), nullptr);
    cuda::wait_for(nullptr);
    fewer = {std::move(image), nullptr, nullptr};
  }
  return std::make_unique<ResultArrays>(std::move(fewer), pixels_, threads_, memory_bytes_);
}

}  // namespace centerburst
