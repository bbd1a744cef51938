#pragma once

#include <map>
#include <memory>
#include <vector>

#include "pipeline/plan.hpp"

namespace centerburst::engine {

class Worker;

/// Reads a plan's tables. The rows of one that is not filled are made from its source, just those
/// that are asked for. Serves one thread.
class RowMaker {
 public:
  /// `plan` must outlive this.
  explicit RowMaker(const Plan& plan);
  ~RowMaker();

  /// As Table::read.
  void read(Index table, const Box& pixels, std::byte* rows);

 private:
  struct SourceWorker {
    Shape extent;
    std::unique_ptr<Worker> worker;
  };

  /// Leaves their flags in `flags_`. `rows` may be null.
  void restore(const TableOrigin& origin, const Box& pixels, std::byte* rows);
  Worker& worker_for(const Chain& chain, const Shape& extent);

  const Plan& plan_;
  std::map<const Chain*, SourceWorker> workers_;
  /// A source's flags are a table of their own, which is read next.
  Index flags_table_ = -1;
  Box flags_box_;
  std::vector<std::byte> flags_;
};

}  // namespace centerburst::engine
