#include "centerburst/live.hpp"

#include "bindings/cpp/live_engine.hpp"
#include "core/error.hpp"

namespace centerburst {

struct Live::State : LiveEngine {
  using LiveEngine::LiveEngine;
};

Live::Live(const Recipe& recipe, const Layout& frame, const LiveOptions& options, Handler handler,
           const Execution& execution)
    : Live(recipe, frame, options, std::move(handler), execution, Validate::none) {}

Live::Live(const Recipe& recipe, const Layout& frame, const LiveOptions& options, Handler handler,
           const Execution& execution, Validate validate) {
  if (!handler) fail(ErrorKind::config, "the handler is an empty function.");
  state_ = std::make_unique<State>(recipe, Camera(recipe, frame, options, execution, validate),
                                   std::move(handler));
}
Live::Live(Live&&) noexcept = default;
Live& Live::operator=(Live&&) noexcept = default;
Live::~Live() = default;

bool Live::push(const ConstArray& frames) { return state_->push(frames, {}); }

bool Live::push(const ConstArray& frames, std::span<const FrameStamp> stamps) {
  return state_->push(frames, stamps);
}

void Live::abandon_sweep() { state_->abandon_sweep(); }
void Live::abandon_cube() { state_->abandon_cube(); }
void Live::finish() { state_->finish(); }
std::int64_t Live::update(const Recipe& recipe) { return state_->update(recipe); }

LiveCounts Live::counts() const { return state_->counts(); }
const Products& Live::products() const { return state_->products(); }
Validation Live::validation() const { return state_->validation(); }
std::vector<std::string> Live::warnings() const { return state_->checks().warnings(); }
std::vector<Check> Live::checks() const { return state_->checks().checks(); }

}  // namespace centerburst
