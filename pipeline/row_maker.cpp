#include "pipeline/row_maker.hpp"

#include <algorithm>
#include <functional>

#include "pipeline/box_list.hpp"
#include "pipeline/worker.hpp"

namespace centerburst::engine {
namespace {

Box seen_from(const Shape& origin, Box box) {
  std::ranges::transform(box.start, origin, box.start.begin(), std::minus<>());
  return box;
}

/// Visits the parts of a repeating table that a box covers, each with the start of its repeat.
void for_each_table_part(const Shape& table, const Box& pixels,
                         FunctionRef<void(const Box& own, const Shape& origin)> visit) {
  for_each_repeat(table, pixels, [&](const Box& place) {
    visit(seen_from(place.start, intersect(place, pixels)), place.start);
  });
}

/// Takes a source's results into the rows and the flags of a box.
class RowSink final : public Sink {
 public:
  RowSink(const TableOrigin& origin, const Box& pixels, std::byte* rows, std::byte* flags)
      : part_(origin.chain->product == Product::zpd ? Part::zpd : Part::spectra),
        row_bytes_(origin.layout.row_bytes()),
        pixels_(pixels),
        rows_(rows),
        flags_(flags) {}

  [[nodiscard]] bool wants(Part part) const override {
    return part == Part::flags || (part == part_ && rows_ != nullptr);
  }

  void write(Part part, const Box& pixels, const void* values) override {
    const bool is_flags = part == Part::flags;
    copy_overlap(pixels, values, pixels_, is_flags ? flags_ : rows_,
                 is_flags ? size_of<std::uint32_t> : row_bytes_);
  }

 private:
  Part part_;
  Index row_bytes_;
  Box pixels_;
  std::byte* rows_;
  std::byte* flags_;
};

}  // namespace

RowMaker::RowMaker(const Plan& plan) : plan_(plan) {}
RowMaker::~RowMaker() = default;

void RowMaker::read(Index table, const Box& pixels, std::byte* rows) {
  if (plan_.table(table).is_filled()) return plan_.table(table).read(pixels, rows);
  const TableOrigin& origin = plan_.table_origins()[table];
  if (origin.chain) return restore(origin, pixels, rows);
  if (origin.holds_flags_of_source()) {
    if (flags_table_ != table || flags_box_ != pixels)
      restore(plan_.table_origins()[table - 1], pixels, nullptr);
    std::ranges::copy(flags_, rows);
    return;
  }
  for_each_table_part(origin.layout.pixels, pixels, [&](const Box& own, const Shape& start) {
    copy_overlap(own, map_rows(origin, origin.map.get(), plan_.geometry(), own).data(),
                 seen_from(start, pixels), rows, origin.layout.row_bytes());
  });
}

void RowMaker::restore(const TableOrigin& origin, const Box& pixels, std::byte* rows) {
  const Chain& chain = *origin.chain;
  flags_table_ = -1;
  flags_.resize(volume(pixels.extent) * size_of<std::uint32_t>);
  for_each_table_part(origin.layout.pixels, pixels, [&](const Box& own, const Shape& start) {
    RowSink sink(origin, seen_from(start, pixels), rows, flags_.data());
    TileRoute route{*chain.source, sink, nullptr};
    route.verdicts = route.host_verdicts = plan_.source_surveys().verdicts(chain.array);
    const BoxList tiles =
        BoxList::covering(own, Grid(origin.layout.pixels, plan_.setup(chain).tiling.tile));
    Worker& worker = worker_for(chain, tiles.extent);
    for (Index number = 0; number < tiles.count; ++number) worker.restore(tiles.at(number), route);
  });
  flags_table_ = origin.layout.number + 1;
  flags_box_ = pixels;
}

Worker& RowMaker::worker_for(const Chain& chain, const Shape& extent) {
  SourceWorker& own = workers_[&chain];
  if (own.worker && std::ranges::equal(extent, own.extent, std::less_equal<>())) return *own.worker;
  if (!own.worker) own.extent = extent;
  std::ranges::transform(extent, own.extent, own.extent.begin(), std::ranges::max);
  own.worker.reset();
  own.worker = std::make_unique<Worker>(plan_, chain, own.extent, Memory::host);
  return *own.worker;
}

}  // namespace centerburst::engine
