#include "centerburst/plan.hpp"

#include "bindings/cpp/array_plan.hpp"
#include "bindings/cpp/recipe_sources.hpp"

namespace centerburst {

Plan::Plan(const Recipe& recipe, const Layout& input, const Execution& execution)
    : Plan(recipe, input, execution, Validate::none) {}

Plan::Plan(const Recipe& recipe, const Layout& input, const Execution& execution, Validate validate)
    : state_(std::make_shared<const PlanState>(read_recipe(recipe), describe_input(input),
                                               RecipeSources(recipe), execution, validate,
                                               recipe.moving_frames)) {}

const Layout& Plan::input() const { return state_->input; }

const Products& Plan::products() const { return state_->products; }

std::string Plan::config() const { return state_->plan.config().resolved(); }

std::vector<std::string> Plan::warnings(std::int64_t zpd) const { return state_->advice(zpd); }

struct Runner::State {
  std::shared_ptr<const PlanState> plan;
  std::unique_ptr<engine::Runner> runner;
};

Runner::Runner(const Plan& plan, Memory memory)
    : state_(std::make_unique<State>(State{plan.state_, plan.state_->make_runner(memory)})) {}

Runner::Runner(Runner&&) noexcept = default;
Runner& Runner::operator=(Runner&&) noexcept = default;
Runner::~Runner() = default;

void Runner::run(const ConstArray& input, const Results& results, const RunOptions& options) {
  state_->plan->run(*state_->runner, input, results, options);
}

Validation Runner::validation() const { return state_->runner->validation(); }

std::vector<std::string> Runner::warnings() const { return state_->runner->checks().warnings(); }

std::vector<Check> Runner::checks() const { return state_->runner->checks().checks(); }

}  // namespace centerburst
