#pragma once

#include "centerburst/plan.hpp"
#include "pipeline/runner.hpp"

namespace centerburst {

/// Refuses a layout that holds no samples.
ArrayInfo describe_input(const Layout& layout);

/// What a centerburst::Plan holds: the engine's plan for arrays, and the layouts of those.
struct PlanState {
  /// `config` is the recipe's, perhaps changed.
  PlanState(const Recipe& recipe, Config config, const ArrayInfo& array, const Execution& execution,
            Validate validate);

  /// Allocates all that `run` needs.
  [[nodiscard]] std::unique_ptr<engine::Runner> make_runner(Memory memory) const;

  /// Checks the caller's arrays, and runs them as a Source and a Sink. `digest` is as in
  /// engine::RunSettings.
  void run(engine::Runner& runner, const ConstArray& samples, const Results& results,
           const RunOptions& options, std::int32_t* digest = nullptr) const;

  /// The stages' warnings for pixels whose ZPD lies at that sample, or the nearest that there is.
  [[nodiscard]] std::vector<std::string> advice(Index zpd) const;

  engine::Plan plan;
  Layout input;
  Products products;
};

}  // namespace centerburst
