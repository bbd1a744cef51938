#pragma once

#include <map>

#include "pipeline/chain_set.hpp"

namespace centerburst {

/// Positions in Config::stages.
using StageOrder = std::vector<Index>;

StageOrder stages_before(Index end);

/// What the builders of all chains of a set share.
struct SharedBinding {
  const Config& config;
  const ArrayInfo& input;
  const SourceCatalog& sources;
  ChainSet& set;
  /// Before the first stage.
  Signal samples;
  /// By the titles of the sources that have their own.
  std::map<std::string, std::shared_ptr<const Paths>> own_paths;
  std::shared_ptr<const Motion> measured_motion;
  /// By a name for what they hold.
  std::map<std::string, Index> table_numbers = {};
  /// By the stage that made them, and their subject.
  std::map<std::pair<Index, const void*>, std::shared_ptr<const void>> kept = {};

  /// That of a source of interferograms, with the input's rank.
  [[nodiscard]] Shape stored_shape(const Options& source) const;
  /// Such a source, repeated as far as `period` requires.
  [[nodiscard]] std::shared_ptr<const Source> open_repeated(const Options& source,
                                                            const Shape& period) const;
  /// Its number in ChainSet::arrays, where it is entered if it is new.
  [[nodiscard]] Index array_of(const Options& source) const;
  /// Counts a table of `user` against the memory budget.
  void reserve(Index bytes, std::string_view user) const;
};

/// What a chain reads: the input, or else a source.
struct ChainInput {
  std::shared_ptr<const Source> source = nullptr;
  Index array = 0;
};

/// Makes one chain, and through its stages' requests the chains of the tables that it needs. The
/// stages in `ending` are not the config's, and follow those in `order`.
Chain build_chain(SharedBinding& shared, Product product, std::string subject, ChainInput input,
                  const StageOrder& order, const std::vector<StageConfig>& ending = {});

}  // namespace centerburst
