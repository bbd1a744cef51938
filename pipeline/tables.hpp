#pragma once

#include <atomic>
#include <deque>
#include <memory>

#include "kernels/backend.hpp"
#include "kernels/cuda/device.hpp"
#include "pipeline/chain_set.hpp"
#include "pipeline/memory_budget.hpp"
#include "pipeline/scratch.hpp"

namespace centerburst {

/// The rows of one table: in host memory if there is room, and else spilled. A GPU may have a copy.
class Table {
 public:
  /// `scratch` is null for a table in memory.
  Table(TableLayout layout, const Scratch* scratch);

  /// For a table that is in use before it is filled, which without room it never is. Until then a
  /// RowMaker stands in.
  struct Unfilled {
    bool has_room;
  };
  Table(TableLayout layout, Unfilled unfilled);
  [[nodiscard]] bool is_filled() const { return is_filled_; }
  void mark_filled() { is_filled_ = true; }

  [[nodiscard]] static Index bytes(const TableLayout& layout) {
    return volume(layout.pixels) * layout.row_bytes();
  }

  /// Null for one that is spilled.
  [[nodiscard]] void* place(const Box& pixels);
  void write(const Box& pixels, const void* rows);

  /// The table repeats along every axis.
  void read(const Box& pixels, std::byte* rows) const;

  /// All of it, if it lies in that kind of memory.
  [[nodiscard]] std::optional<TablePart> whole(Memory memory) const;

  /// Does nothing for one that is spilled.
  void copy_to_device();
  void release_host_copy() { host_.reset(); }

 private:
  TableLayout layout_;
  HostBuffer host_{nullptr, nullptr};
  std::unique_ptr<SpilledRows> spilled_;
  cuda::DeviceBuffer device_{nullptr, nullptr};
  std::atomic<bool> is_filled_ = true;
};

/// As Table::read, for the table of that number.
using TableReader = FunctionRef<void(Index table, const Box& pixels, std::byte* rows)>;

/// Takes the results of a source's chain: its ZPDs or its spectra, and their flags.
class TableSink final : public Sink {
 public:
  TableSink(std::deque<Table>& tables, const TableOrigin& origin);

  [[nodiscard]] bool wants(Part part) const override { return tables_[part] != nullptr; }
  [[nodiscard]] void* place(Part part, const Box& pixels) override {
    return wants(part) ? tables_[part]->place(pixels) : nullptr;
  }
  void write(Part part, const Box& pixels, const void* values) override {
    tables_[part]->write(pixels, values);
  }

 private:
  ByPart<Table*> tables_{};
};

/// Turns a source's results into those that tables hold.
void finish_source(const Chain& chain, const Tile& tile);

/// Some rows of a table that is computed, or else comes from `map`, which has the origin's values.
std::vector<std::byte> map_rows(const TableOrigin& origin, const Source* map,
                                const Geometry& geometry, const Box& pixels);

/// Fills a table that is a map, or is computed.
void fill_map(const TableOrigin& origin, const Geometry& geometry, const Scratch* scratch,
              const Monitor& monitor, Table& table);

}  // namespace centerburst
