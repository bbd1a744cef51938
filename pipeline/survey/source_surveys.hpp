#pragma once

#include "core/thread_pool.hpp"
#include "pipeline/checks/check_list.hpp"
#include "pipeline/processor.hpp"
#include "pipeline/survey/sampled_view.hpp"
#include "pipeline/tables.hpp"

namespace centerburst {

/// By the numbers of a set's arrays, of which the input is the first.
using AllVerdicts = std::vector<std::vector<SweepVerdict>>;

/// What the surveys of a plan's sources have found. They come before the sources are restored, and
/// run on the host.
class SourceSurveys {
 public:
  /// `read_rows` is asked only for maps.
  SourceSurveys(const ChainSet& set, const Processor& processor, TableReader read_rows,
                ThreadPool* pool = nullptr, const Monitor& monitor = {});
  /// Takes those of the cube of which the set has a block, and has no `views`.
  SourceSurveys(const ChainSet& set, AllVerdicts verdicts);
  SourceSurveys(const SourceSurveys&) = delete;
  SourceSurveys& operator=(const SourceSurveys&) = delete;

  /// Empty for an array without a survey.
  [[nodiscard]] std::span<const SweepVerdict> verdicts(Index array) const {
    return verdicts_[array];
  }
  [[nodiscard]] const AllVerdicts& all_verdicts() const { return verdicts_; }
  /// For the input's survey.
  [[nodiscard]] const survey::Views& views() const { return views_; }
  [[nodiscard]] const CheckList& checks() const { return checks_; }

 private:
  SampledView mix(const ChainSet& set, const ViewMix& view, std::vector<SampledView>& sampled);
  void check(const ChainSet& set);
  void gather_facts(const ChainSet& set);
  void locate_cold_view(const ChainSet& set);

  AllVerdicts verdicts_;
  SampledView hot_;
  SampledView cold_;
  std::vector<survey::ViewFacts> facts_;
  survey::Views views_;
  CheckList checks_;
};

}  // namespace centerburst
