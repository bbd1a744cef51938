#include "pipeline/tables.hpp"

#include "stages/inherited_flags.hpp"

namespace centerburst {
namespace {

/// Values of a map that are converted at once, within the allowance for the program itself.
constexpr Index map_piece_values = 256 * kibibyte;

/// Some pixels of a map, each with its values side by side.
std::vector<double> read_rows(const Source& map, const Geometry& geometry, const Box& pixels,
                              Index length) {
  const std::vector<double> values =
      read_as_doubles(map, pixels.with_whole_axis(geometry.opd_axis, length));
  const Index interleave = geometry.interleave(pixels.extent);
  std::vector<double> rows(values.size());
  for (Index pixel = 0; pixel < std::ssize(rows) / length; ++pixel) {
    const Index column = pixel % interleave;
    for (Index i = 0; i < length; ++i)
      rows[pixel * length + i] = values[(pixel - column) * length + i * interleave + column];
  }
  return rows;
}

}  // namespace

Table::Table(TableLayout layout, const Scratch* scratch) : layout_(layout) {
  if (scratch != nullptr) {
    spilled_ = scratch->spill(layout.pixels, layout.row_bytes());
  } else {
    host_ = allocate_pageable(bytes(layout));
  }
}

Table::Table(TableLayout layout, Unfilled unfilled) : layout_(layout), is_filled_(false) {
  if (unfilled.has_room) host_ = allocate_pageable(bytes(layout));
}

void* Table::place(const Box& pixels) {
  if (!host_ || !is_contiguous(pixels, layout_.pixels)) return nullptr;
  return host_.get() + Box::whole(layout_.pixels).offset_of(pixels.start) * layout_.row_bytes();
}

void Table::write(const Box& pixels, const void* rows) {
  if (spilled_) return spilled_->write(pixels, rows);
  copy_overlap(pixels, rows, Box::whole(layout_.pixels), host_.get(), layout_.row_bytes());
}

void Table::read(const Box& pixels, std::byte* rows) const {
  if (host_) return copy_repeated(layout_.pixels, host_.get(), pixels, rows, layout_.row_bytes());
  for_each_repeat(layout_.pixels, pixels,
                  [&](const Box& place) { spilled_->read(place, pixels, rows); });
}

std::optional<TablePart> Table::whole(Memory memory) const {
  if (!is_filled_) return std::nullopt;
  const void* rows = memory == Memory::host ? host_.get() : device_.get();
  if (rows == nullptr) return std::nullopt;
  return TablePart{rows, Box::whole(layout_.pixels), memory};
}

void Table::copy_to_device() {
  if (host_ && !device_) device_ = cuda::allocate_on_device(bytes(layout_), host_.get());
}

TableSink::TableSink(std::deque<Table>& tables, const TableOrigin& origin) {
  const Index number = origin.layout.number;
  tables_[origin.chain->product == Product::zpd ? Part::zpd : Part::spectra] = &tables[number];
  tables_[Part::flags] = &tables[number + 1];
}

std::vector<std::byte> map_rows(const TableOrigin& origin, const Source* map,
                                const Geometry& geometry, const Box& pixels) {
  const auto bytes_of_all = [](const auto& numbers) {
    const std::span bytes = std::as_bytes(std::span(numbers));
    return std::vector(bytes.begin(), bytes.end());
  };
  std::vector<double> rows;
  if (map != nullptr) {
    rows = read_rows(*map, geometry, pixels, origin.layout.length);
  } else {
    for_each_point(pixels, [&](const Shape& pixel) { rows.push_back(origin.computed(pixel)); });
  }
  if (origin.flags_of_map == 0) return bytes_of_all(rows);
  std::vector<std::uint32_t> flags(rows.size());
  std::ranges::transform(rows, flags.begin(),
                         [&](double value) { return value != 0 ? origin.flags_of_map : 0; });
  return bytes_of_all(flags);
}

void finish_source(const Chain& chain, const Tile& tile) {
  const Index floats = chain.program.output_floats;
  for (Index pixel = 0; pixel < tile.pixels(); ++pixel) {
    // The zeros of a dead pixel would pass for a spectrum.
    if ((tile.flags[pixel] & flag::unusable) != 0) {
      tile.zpd[pixel] = -1;
      std::fill_n(tile.spectra + pixel * floats, floats, std::numeric_limits<float>::quiet_NaN());
    }
    tile.flags[pixel] = chain.product == Product::zpd ? tile.flags[pixel] & flag::no_burst
                                                      : flags_to_pass_on(tile.flags[pixel]);
  }
}

void fill_map(const TableOrigin& origin, const Geometry& geometry, const Scratch* scratch,
              const Monitor& monitor, Table& table) {
  const TableLayout& layout = origin.layout;
  std::shared_ptr<const Source> map = origin.map;
  if (scratch != nullptr && map && map->storage().blocks_are_packed &&
      volume(map->storage().shape) > map_piece_values)
    map = scratch->unpack(*map, true, 1, monitor);

  Progress progress(monitor, "reading a map", volume(layout.pixels));
  const Grid pieces(layout.pixels, grow_cell(layout.pixels, Shape(layout.pixels.size(), 1),
                                             map_piece_values / layout.length));
  for (Index number = 0; number < pieces.size(); ++number) {
    const Box pixels = pieces[number];
    table.write(pixels, map_rows(origin, map.get(), geometry, pixels).data());
    progress.advance(volume(pixels.extent));
  }
}

}  // namespace centerburst
