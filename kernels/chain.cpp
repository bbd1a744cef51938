#include "kernels/chain.hpp"

#include <algorithm>

namespace centerburst {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// Removes and returns the last op if it is a T.
template <class T>
std::optional<T> take_last(std::vector<Chain::HeadOp>& ops) {
  if (ops.empty() || !std::holds_alternative<T>(ops.back())) return std::nullopt;
  const T last = std::get<T>(ops.back());
  ops.pop_back();
  return last;
}

}  // namespace

Chain::Chain(const Program& program) {
  using enum WeightStep::Kind;
  const Overloaded sort{
      [&](const op::SubtractFit& fit) { head.emplace_back(fit); },
      [&](const op::FindZpd& find) {
        head.emplace_back(find);
        zpd_range = find;
      },
      [&](const op::Weigh& weigh) {
        head.emplace_back(WeightStep{window, weigh.window});
      },
      [&](const op::TakePhaseSegment& take) {
        head.emplace_back(WeightStep{phase_segment, take.window});
        phase_reach = std::min(take.window.half_width, (program.samples - 1) / 2);
      },
      [&](const op::Ramp& ramp) {
        head.emplace_back(WeightStep{ramp.smooth ? smooth_ramp : linear_ramp, {}});
      },
      [&](const op::Transform& whole) {
        transform = whole;
        bins = {0, whole.length / 2 + 1};
      },
      [&](const op::ProjectOnPhase&) { finish = Finish::projection; },
      [&](const op::Magnitude&) { finish = Finish::magnitude; },
      [&](const op::SelectBins& select) {
        bins = {bins.first + select.first, select.count};
      },
  };
  for (const Op& op : program.ops) std::visit(sort, op);

  if (has_transform()) {
    while (const auto step = take_last<WeightStep>(head)) weights.insert(weights.begin(), *step);
    find_zpd = take_last<op::FindZpd>(head);
    if (const auto fit = take_last<op::SubtractFit>(head)) {
      remove_mean = fit->order == 0;
      if (!remove_mean) head.emplace_back(*fit);
    }
  }
  for (const HeadOp& op : head) {
    if (const auto* fit = std::get_if<op::SubtractFit>(&op)) {
      head_fit_order = std::max(head_fit_order, fit->order);
    }
  }
}

}  // namespace centerburst
