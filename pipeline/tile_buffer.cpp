#include "pipeline/tile_buffer.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/cuda/device.hpp"

namespace centerburst {
namespace {

/// Of the samples, the spectra, the ZPDs, the flags and each table.
std::vector<Index> array_bytes(const Program& program, const Shape& extent) {
  std::vector<Index> bytes{program.most_pixels(0, extent) * program.input_bytes(),
                           volume(extent) * program.output_bytes(),
                           program.most_pixels(program.zpd_level, extent) * size_of<std::int32_t>,
                           volume(extent) * size_of<std::uint32_t>};
  for (TableSlot slot = 0; slot < std::ssize(program.tables); ++slot)
    bytes.push_back(program.most_table_bytes(slot, extent));
  for (Index& size : bytes) size = round_up(size, cache_line_bytes);
  return bytes;
}

}  // namespace

Index TileBuffer::bytes(const Program& program, const Shape& extent) {
  const std::vector<Index> bytes = array_bytes(program, extent);
  return std::reduce(bytes.begin(), bytes.end());
}

TileBuffer::TileBuffer(const Program& program, const Shape& extent, const Backend* backend)
    : program_(program), backend_(backend), bytes_(array_bytes(program, extent)) {
  while (arrays_.size() < bytes_.size()) arrays_.emplace_back(nullptr, nullptr);
}

std::byte* TileBuffer::array(Index number) {
  HostBuffer& memory = arrays_[number];
  const Index size = bytes_[number];
  if (!memory) memory = backend_ != nullptr ? backend_->allocate(size) : allocate_pageable(size);
  return memory.get();
}

Tile TileBuffer::make_tile(const Box& pixels, Index interleave) {
  return {pixels, samples(), interleave, spectra(), zpd(), flags()};
}

Tile TileBuffer::copy_pixel(const Tile& tile, Index pixel, const Geometry& geometry,
                            Memory memory) {
  const auto copy = [&](const Box& held, const void* from, const Box& wanted, void* to,
                        Index element_bytes) {
    if (memory == Memory::host) return copy_overlap(held, from, wanted, to, element_bytes);
    cuda::enqueue_copy_overlap(held, from, wanted, to, element_bytes, tile.stream);
  };
  const Box one = Box::at(tile.box.point_at(pixel));
  const Box inputs = program_.region(0, one);
  copy(tile.samples_part ? tile.samples_part->array
                         : geometry.samples_of(program_.region(0, tile.box)),
       tile.samples, geometry.samples_of(inputs), samples(), program_.format.bytes());
  copy(tile.spectra_box(), tile.spectra, one, spectra(), program_.output_bytes());
  copy(tile.box, tile.flags, one, flags(), size_of<std::uint32_t>);
  copy(program_.region(program_.zpd_level, tile.box), tile.zpd,
       program_.region(program_.zpd_level, one), zpd(), size_of<std::int32_t>);
  if (memory == Memory::device) cuda::wait_for(tile.stream);
  Tile result = make_tile(one, geometry.interleave(inputs.extent));
  result.tables = tile.tables;
  result.verdicts = tile.verdicts;
  return result;
}

}  // namespace centerburst
