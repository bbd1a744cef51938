#include <array>
#include <variant>

#include "core/error.hpp"
#include "library/arrays.hpp"
#include "library/device_run.hpp"
#include "library/host_run.hpp"
#include "library/plan_state.hpp"

namespace centerburst {
namespace {

template <class T>
T* data_or_null(const std::optional<Array>& array) {
  return array ? static_cast<T*>(array->data()) : nullptr;
}

/// Checks the arrays of one call, each against its layout and against those before it.
class CallCheck {
 public:
  CallCheck(BackendKind backend, Memory memory) : backend_(backend), memory_(memory) {}

  void add(const NamedArray& named, const Layout& layout) {
    if (named.array.memory() != memory_) {
      fail(ErrorKind::input, "{} must lie in {} memory, for which the runner was made.", named.name,
           memory_ == Memory::host ? "host" : "device");
    }
    named.check_memory(backend_);
    named.require_format(layout.format);
    named.require_shape(layout.shape);
    auto place = seen_.begin();
    for (; *place; ++place) named.require_apart_from(**place);
    place->emplace(named);
  }

  void add(std::string_view name, const std::optional<Array>& array,
           const std::optional<Layout>& layout) {
    if (array && !layout) fail(ErrorKind::input, "the plan gives no {}. Leave it out.", name);
    if (array) add({name, *array}, *layout);
  }

 private:
  BackendKind backend_;
  Memory memory_;
  std::array<std::optional<NamedArray>, 6> seen_;
};

}  // namespace

struct Runner::State {
  using Run = std::variant<std::monostate, HostRun, DeviceRun>;

  State(std::shared_ptr<const PlanState> of, Memory kind) : plan(std::move(of)), memory(kind) {
    if (memory != Memory::host &&
        (memory != Memory::device || plan->processor.kind() != BackendKind::cuda))
      fail(ErrorKind::config, "a runner for device memory needs a plan with the cuda backend.");
    plan->processor.require_current();
    prepare(spectra, plan->spectra);
    prepare(noise, plan->noise);
    prepare(phase, plan->phase);
  }

  void prepare(Run& run, const std::optional<Pass>& pass) const {
    if (!pass) return;
    if (memory == Memory::device) {
      run.emplace<DeviceRun>(*pass);
    } else {
      run.emplace<HostRun>(*pass, plan->processor, plan->config.run);
    }
  }

  void check(const ConstArray& input, const Results& results) const {
    plan->processor.require_current();
    const Products& products = plan->products;
    CallCheck arrays(plan->processor.kind(), memory);
    arrays.add({"the input", input}, plan->input);
    arrays.add({"spectra", results.spectra}, products.spectra);
    if (results.flags) arrays.add({"flags", *results.flags}, products.flags);
    arrays.add("zpd", results.zpd, products.zpd);
    arrays.add("noise", results.noise, products.noise);
    arrays.add("phase", results.phase, products.phase);
  }

  std::shared_ptr<const PlanState> plan;
  Memory memory;
  Run spectra;
  Run noise;
  Run phase;
};

Runner::Runner(const Plan& plan, Memory memory)
    : state_(std::make_unique<State>(plan.state_, memory)) {}
Runner::Runner(Runner&&) noexcept = default;
Runner& Runner::operator=(Runner&&) noexcept = default;
Runner::~Runner() = default;

void Runner::run(const ConstArray& input, const Results& results, const RunOptions& options) {
  state_->check(input, results);
  const double passes = 1 + (results.noise ? 1 : 0) + (results.phase ? 1 : 0);
  double passes_done = 0;
  const auto report = [&](double fraction) {
    if (options.on_progress && !options.on_progress((passes_done + fraction) / passes))
      fail(ErrorKind::cancelled, "the run was cancelled.");
  };
  const auto go = [&](State::Run& run, const Targets& targets) {
    if (targets.values == nullptr) return;
    if (auto* on_device = std::get_if<DeviceRun>(&run))
      return on_device->enqueue(input.data(), targets, options.stream);
    std::get<HostRun>(run).run(input.data(), targets, report);
    ++passes_done;
  };
  go(state_->spectra,
     {static_cast<float*>(results.spectra.data()), data_or_null<std::int32_t>(results.zpd),
      data_or_null<std::uint32_t>(results.flags)});
  go(state_->noise, {data_or_null<float>(results.noise), nullptr, nullptr});
  go(state_->phase, {data_or_null<float>(results.phase), nullptr, nullptr});
}

}  // namespace centerburst
