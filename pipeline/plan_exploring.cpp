// How a plan for Use::exploring gets its tables. Any pixel can be restored before they are filled,
// and each step may be cancelled and begun again.

#include "pipeline/blocks.hpp"
#include "pipeline/plan.hpp"
#include "pipeline/row_maker.hpp"
#include "pipeline/runner.hpp"

namespace centerburst::engine {

void Plan::begin_exploring(const Source& input, const Monitor& monitor) {
  adopt_verdicts(survey_whole_cube(chains_, input, processor(), monitor));
  for (const TableOrigin& origin : chains_.tables) {
    const Index number = origin.layout.number;
    if (origin.holds_flags_of_source()) is_spilled_[number] = is_spilled_[number - 1];
    tables_.emplace_back(origin.layout, Table::Unfilled{.has_room = !is_spilled_[number]});
  }
}

void Plan::fill_tables(const Monitor& monitor) {
  for (const TableOrigin& origin : chains_.tables) {
    Table& table = tables_[origin.layout.number];
    if (table.is_filled() || is_spilled_[origin.layout.number]) continue;
    if (origin.chain) {
      TableSink sink(tables_, origin);
      Runner(*this).run_source(*origin.chain, sink, {.monitor = monitor, .validates = false});
    } else if (!origin.holds_flags_of_source()) {
      fill_map(origin, geometry(), nullptr, monitor, table);
    }
    try {
      share_with_gpu(table);
    } catch (const DeviceMemoryError&) {
      // Each tile then brings its own rows.
    }
    table.mark_filled();
  }
}

void Plan::check_sources(const Monitor& monitor) {
  sources_checks_ = source_surveys_->checks();
  sources_validation_ = {};
  for (const TableOrigin& origin : chains_.tables) {
    ArraySink nowhere;
    if (origin.chain) run_and_check(*origin.chain, nowhere, {.monitor = monitor});
  }
  RowMaker maker(*this);
  check_views([&](Index table, const Box& pixels, std::byte* rows) {
    processor().make_current();
    maker.read(table, pixels, rows);
  });
}

}  // namespace centerburst::engine
