#include "kernels/cpu/cpu_backend.hpp"

#include <algorithm>
#include <cmath>

#include "core/overloaded.hpp"
#include "kernels/cpu/cpu_runner.hpp"

namespace centerburst::cpu {
namespace {

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Program& program, const SimdKernels& kernels) : prepared_(program, kernels) {}

  [[nodiscard]] std::string description() const override { return prepared_.kernels.name; }

  [[nodiscard]] std::unique_ptr<TileRunner> make_runner(const Shape& tile) const override {
    return std::make_unique<CpuRunner>(prepared_, tile);
  }

 private:
  PreparedSchedule prepared_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Program& program, std::string_view simd) {
  return std::make_unique<CpuBackend>(program, select_kernels(simd));
}

Footprint footprint(const Program& program, std::string_view simd) {
  const auto schedule = std::make_shared<const Schedule>(make_schedule(program));
  Footprint total{.runner_bytes = CpuRunner::bytes(*schedule),
                  .tile_bytes = [schedule](const Shape& tile) {
                    return Relay::workspace_bytes(*schedule, tile);
                  }};
  for (const Chain& chain : schedule->chains) {
    const RealFft::Layout layout(chain.length, select_kernels(simd).lanes);
    total.shared_bytes = layout.table_bytes();
    total.runner_bytes += ChainRunner::bytes(chain, layout);
  }
  return total;
}

double estimate_pixel_seconds(const Program& program, std::string_view simd) {
  // Fitted to the CPU benchmark, in nanoseconds on a core of about 3 GHz.
  constexpr double sample_ns = 0.6;
  constexpr double step_ns = 0.7;
  constexpr double tap_ns = 0.25;
  constexpr double vector_butterfly_ns = 1.5;
  constexpr double correlation_ns = 6;
  constexpr double following_ns = 8;
  const auto taps = Overloaded{[](const step::RepairSpikes&) { return op::RepairSpikes::reach; },
                               [](const step::MapSamples& step) {
                                 return step.map.after.taps + (step.map.unknowns > 0 ? 32 : 0);
                               },
                               [](const step::DivideByTrend&) { return 16; },
                               [](const step::SubtractFit& step) { return 3 * step.order; },
                               [](const step::Interpolate& step) { return 2 * step.taps; },
                               [](const step::InvertPlanck&) { return 64; },
                               [](const auto&) { return 0; }};
  const Schedule schedule = make_schedule(program);
  double nanoseconds = static_cast<double>(program.samples) * sample_ns;
  for (const Schedule::Leg& leg : schedule.legs) {
    const auto add = [&](const auto& step) {
      nanoseconds += static_cast<double>(leg.width) * (step_ns + tap_ns * std::visit(taps, step));
    };
    if (const auto* head = std::get_if<Schedule::HeadLeg>(&leg.work)) {
      std::ranges::for_each(head->steps, add);
      if (!std::holds_alternative<step::Load>(head->start))
        nanoseconds += static_cast<double>(leg.width) * following_ns;
    }
    if (const auto* step = std::get_if<ValueStep>(&leg.work)) add(*step);
  }
  for (const Chain& chain : schedule.chains) {
    const RealFft::Layout layout(chain.length, select_kernels(simd).lanes);
    const int transforms = program.format.parts() * (chain.finish == Finish::projection ? 2 : 1) *
                           (layout.by_halves ? 1 : 2);
    nanoseconds += vector_butterfly_ns *
                   static_cast<double>(program.passes * transforms * layout.vectors) *
                   std::log2(static_cast<double>(layout.vectors * layout.lanes));
  }
  if (schedule.correlation) {
    const auto points = static_cast<double>(schedule.correlation->sizes.period.area());
    nanoseconds += static_cast<double>(program.passes) * points * correlation_ns;
  }
  return nanoseconds * 1e-9;
}

}  // namespace centerburst::cpu
