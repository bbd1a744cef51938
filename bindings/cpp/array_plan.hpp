#pragma once

#include "centerburst/plan.hpp"
#include "pipeline/runner.hpp"

namespace centerburst {

/// Refuses a layout that holds no samples.
ArrayInfo describe_input(const Layout& layout);

/// With the backend, the threads and the validation that a program gives as arguments.
Config configured(Config config, const Execution& execution, Validate validate);

Products describe_products(const engine::Plan& plan);
/// For arrays with the layouts of those.
ArraySink sink_for(const engine::Plan& plan, const Results& results);

/// What a centerburst::Plan holds: the engine's plan for arrays, and the layouts of those.
struct PlanState {
  /// `moving_frames` is as in a Recipe. `verdicts` is for a block of a larger cube, whose arrays
  /// lie in host memory; see engine::Plan::adopt_verdicts.
  PlanState(Config config, const ArrayInfo& array, const SourceCatalog& sources,
            const Execution& execution, Validate validate,
            const std::optional<ConstArray>& moving_frames = {}, AllVerdicts verdicts = {});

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
