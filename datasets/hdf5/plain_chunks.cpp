#include "datasets/hdf5/plain_chunks.hpp"

#include <algorithm>

#include "datasets/raw_array.hpp"

namespace centerburst::hdf5 {
namespace {

/// The library walks its index from the start to find a chunk. Each step takes about as long as it
/// takes to read this much.
constexpr Index bytes_per_index_step = 64;

Box without_first_axis(const Box& box) {
  return {without_axis(box.start, 0), without_axis(box.extent, 0)};
}

}  // namespace

bool PlainChunks::can_locate(hid_t dataset, const Shape& chunk, Index element_bytes) {
  const Index chunks = Grid(shape_of(dataset), chunk).size();
  if (chunks > volume(chunk) * element_bytes / bytes_per_index_step) return false;
  // The index of a dataset that grows along one later axis holds the axes in another order, which
  // some releases of the library forget when they look a chunk up.
  std::vector<hsize_t> limits(chunk.size());
  H5Sget_simple_extent_dims(Id(H5Dget_space(dataset)), nullptr, limits.data());
  if (limits.front() != H5S_UNLIMITED && std::ranges::count(limits, H5S_UNLIMITED) > 0)
    return false;
  // Releases of the library differ in whether an address counts the user block.
  hsize_t user_block = 0;
  H5Pget_userblock(Id(H5Fget_create_plist(Id(H5Iget_file_id(dataset)))), &user_block);
  hsize_t stored = 0;
  return user_block == 0 && H5Dget_num_chunks(dataset, Id(H5Dget_space(dataset)), &stored) >= 0 &&
         std::cmp_equal(stored, chunks);
}

PlainChunks::PlainChunks(hid_t dataset, const File& file, const Shape& chunk, Index element_bytes)
    : file_(file),
      file_bytes_(file.size()),
      shape_(shape_of(dataset)),
      chunks_(shape_, chunk),
      element_bytes_(element_bytes),
      offsets_([this, dataset] { return find_offsets(dataset); }) {}

std::vector<Index> PlainChunks::find_offsets(hid_t dataset) const {
  const Lock lock;
  const Index chunk_bytes = volume(chunks_.cell()) * element_bytes_;
  std::vector<Index> offsets;
  for (Index number = 0; number < chunks_.size(); ++number) {
    unsigned skipped = 0;
    haddr_t address = HADDR_UNDEF;
    hsize_t bytes = 0;
    H5Dget_chunk_info_by_coord(dataset, to_sizes(chunks_[number].start).data(), &skipped, &address,
                               &bytes);
    if (std::cmp_not_equal(bytes, chunk_bytes) ||
        std::cmp_greater(address, file_bytes_ - chunk_bytes)) {
      fail(ErrorKind::input,
           "cannot find the chunks of {} in {}. The file is damaged; copy it again.",
           path_of(dataset), file_of(dataset).string());
    }
    offsets.push_back(static_cast<Index>(address));
  }
  return offsets;
}

void PlainChunks::read(const Box& box, std::byte* target) const {
  const std::vector<Index>& offsets = offsets_.get();
  chunks_.for_each_touched(box, [&](Index number) {
    RawArray(file_, offsets[number], {chunks_[number].start, chunks_.cell()}, element_bytes_)
        .read(box, target);
  });
}

// All frames have the same runs, so those are worked out once.
void PlainChunks::read(const Box& box, std::byte* target, MappedRuns& runs) const {
  const std::vector<Index>& offsets = offsets_.get();
  const Index depth = chunks_.cell().front();
  const Grid columns(without_axis(shape_, 0), without_axis(chunks_.cell(), 0));
  const Index chunks_per_layer = columns.size();
  const Box wanted = without_first_axis(box);
  const Index stored_frame = volume(columns.cell());
  const Index wanted_frame = volume(wanted.extent);
  columns.for_each_touched(wanted, [&](Index column) {
    for_each_run({columns[column].start, columns.cell()}, wanted, [&](const ContiguousRun& run) {
      for (Index i = 0; i < box.extent.front(); ++i) {
        const Index frame = box.start.front() + i;
        runs.add({offsets[frame / depth * chunks_per_layer + column] +
                      (frame % depth * stored_frame + run.source) * element_bytes_,
                  run.length * element_bytes_,
                  target + (i * wanted_frame + run.target) * element_bytes_});
      }
    });
  });
  runs.read();
}

}  // namespace centerburst::hdf5
