#include "pipeline/job/tables.hpp"

#include <algorithm>

#include "pipeline/table_rows.hpp"

namespace centerburst {
namespace {

/// Values of a map that are converted at once, within the allowance for the program itself.
constexpr Index map_piece_values = 256 * kibibyte;

Index table_bytes(const TableLayout& layout) { return volume(layout.pixels) * layout.row_bytes(); }

/// Hands on the pixels of a table in pieces.
void for_each_piece(const TableLayout& layout, const std::function<void(const Box&)>& visit) {
  const Grid pieces(layout.pixels, grow_cell(layout.pixels, Shape(layout.pixels.size(), 1),
                                             map_piece_values / layout.length));
  for (Index number = 0; number < pieces.size(); ++number) visit(pieces[number]);
}

}  // namespace

Tables::Tables(const Setting& setting, const std::vector<Task*>& later_tasks)
    : input_(setting.input), budget_(setting.run, setting.input.plan.reserved_bytes) {
  const OpenedInput& input = setting.input;
  // Every rank makes all tables, once for all files.
  const Setting alone{input, setting.run, setting.backend};
  std::vector<Task*> all = later_tasks;
  for (const TablePlan& table : input.plan.tables) {
    if (table.plan && table.feed.source)
      all.push_back(
          &tasks_.emplace_back(alone, *table.plan, table.feed, table.feed.source->name()));
  }
  // The hungriest first, so that a refusal names a budget that serves all.
  std::ranges::stable_sort(all, std::greater(), &Task::least_bytes);
  Index room =
      std::min(budget_.left() / 4, budget_.left() - (all.empty() ? 0 : all.front()->least_bytes()));
  for (const TablePlan& table : input.plan.tables) {
    const Index bytes = table_bytes(table.layout);
    is_in_memory_.push_back(bytes <= room);
    if (bytes > room) continue;
    room -= bytes;
    budget_ = budget_.without(bytes);
  }
  for (Task* task : all) task->fit_into(budget_);
}

TableReader Tables::reader() const {
  return [this](Index number, const Box& box, std::byte* rows) {
    for_each_repeat(input_.plan.tables[number].layout.pixels, box,
                    [&](const Box& place) { rows_of(number, place).read(box, rows); });
  };
}

RawArray Tables::rows_of(Index number, const Box& place) const {
  return {files_[number], 0, place, input_.plan.tables[number].layout.row_bytes(),
          RawArray::Lifetime::scratch};
}

TableReport Tables::make(const Workplace& workplace) {
  Index disk_bytes = 0;
  for (const TablePlan& table : input_.plan.tables) {
    const bool in_memory = is_in_memory_[table.layout.number];
    files_.push_back(in_memory ? File::scratch_in_memory() : File::scratch_in(workplace.folder));
    if (!in_memory) disk_bytes += table_bytes(table.layout);
  }
  require_free_space(workplace.folder, disk_bytes,
                     "keeping the sources' spectra in " + workplace.folder.string());

  TableReport report;
  auto task = tasks_.begin();
  for (const TablePlan& table : input_.plan.tables) {
    if (table.plan) {
      restore(table, *task++, workplace, report);
    } else if (table.computed || table.feed.source) {
      copy_map(table, workplace);
    }
  }
  return report;
}

void Tables::copy_map(const TablePlan& table, const Workplace& workplace) const {
  const TableLayout& layout = table.layout;
  const RawArray target = rows_of(layout.number, Box::whole(layout.pixels));
  const auto stored = table.computed ? nullptr : input_.cubes.open(table.feed);
  const bool needs_unpacking =
      stored && stored->info().blocks_are_packed && volume(table.feed.shape) > map_piece_values;
  const auto unpacked = needs_unpacking ? unpack(*stored, true, 1, workplace) : nullptr;
  const auto read = [&](const Box& box) {
    return read_as_doubles(unpacked ? *unpacked : *stored, box);
  };
  Progress progress(workplace.monitor, "reading a map", volume(layout.pixels));
  for_each_piece(layout, [&](const Box& pixels) {
    target.write(pixels, map_rows(table, input_.plan.geometry, pixels, read).data());
    progress.advance(volume(pixels.extent));
  });
}

void Tables::restore(const TablePlan& table, Task& task, const Workplace& workplace,
                     TableReport& report) const {
  const Index number = table.layout.number;
  const Box all = Box::whole(table.layout.pixels);
  const CubePlan& plan = task.plan();
  const auto keep = [&](const Batch& batch) {
    finish_source(plan.program, batch);
    if (plan.output.product == Product::zpd)
      return rows_of(number, all).write(batch.tile, batch.zpd);
    rows_of(number, all).write(batch.tile, batch.spectra);
    rows_of(number + 1, all).write(batch.tile, batch.flags);
  };
  task.warm_up();
  Crew crew{task.tiling()};
  const StreamTally::Sums tally = task.run(workplace, crew, keep).sums;
  crew.workspaces.clear();
  task.cool_down();
  report.validation.include(tally.validation);
  if (tally.flagged.pixels == 0) return;
  // A source that gives the ZPD too is reported once, as its spectra are.
  const std::string opening = task.subject() + " has flagged pixels: ";
  std::erase_if(report.warnings,
                [&](const std::string& warning) { return warning.starts_with(opening); });
  report.warnings.push_back(opening + tally.flagged.describe() + ".");
}

}  // namespace centerburst
