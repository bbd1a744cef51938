#include "pipeline/checks/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace centerburst {
namespace {

void check_outliers(const std::string& subject, const survey::Tasks& tasks,
                    std::span<const SweepVerdict> verdicts, CheckList& checks) {
  const auto rejected =
      sweeps_where(verdicts, [](const SweepVerdict& verdict) { return verdict.is_rejected; });
  if (!rejected.empty()) {
    checks.advise(fmt::format("{}{}{} {} from the others{}, and {} left out.", subject,
                              subject.empty() ? "" : ": ", name_sweeps(rejected),
                              rejected.size() > 1 ? "differ" : "differs",
                              tasks.co_adds || !subject.empty() ? "" : " (itself, or in a source)",
                              rejected.size() > 1 ? "were" : "was"),
                  {.flags = flag::sweep_rejected});
  }

  const auto odd = sweeps_where(verdicts, [](const SweepVerdict& verdict) {
    return verdict.is_outlier && !verdict.is_rejected;
  });
  if (!tasks.co_adds && !tasks.rejects_outliers) {
    if (!odd.empty())
      checks.advise(fmt::format("{}: {} {} from the others, and cannot serve the input.", subject,
                                name_sweeps(odd), odd.size() > 1 ? "differ" : "differs"));
    return;
  }
  checks.add_at_most("outliers", static_cast<double>(odd.size()), 0, [&] {
    return fmt::format("{} {} from the others, as a dead, dim or disturbed sweep does. {}",
                       name_sweeps(odd), odd.size() > 1 ? "differ" : "differs",
                       tasks.rejects_outliers ? "None is left out, since none would remain. Check "
                                                "input.sweep_axis and input.sweep_directions."
                                              : "That spoils the mean: set reject_outliers.");
  });
}

/// On a scene of one temperature, nothing tells that from a drift.
bool share_a_small_slip(std::span<const SweepVerdict> verdicts) {
  for (std::size_t sweep = 0; sweep < verdicts.size(); ++sweep) {
    const float slip = verdicts[sweep].slip;
    const float other = verdicts[verdicts.size() > 2 ? sweep % 2 : 0].slip;
    if (slip == 0 || std::abs(slip) > 0.5 || std::abs(slip - other) > 0.02) return false;
  }
  return verdicts.size() > 1;
}

void check_slips(std::span<const SweepVerdict> verdicts, const survey::Tasks& tasks,
                 CheckList& checks) {
  constexpr double largest_misfit = 0.03;
  const bool shifts_count = tasks.co_adds || !tasks.finds_shifts;
  const auto lost = sweeps_where(verdicts, [&](const SweepVerdict& verdict) {
    return (verdict.is_astray && shifts_count && !verdict.is_outlier) ||
           (verdict.is_out_of_reach && !verdict.is_rejected);
  });
  if (!lost.empty()) {
    checks.add_at_most("slips", 1, largest_misfit, [&] {
      return fmt::format(
          "{} could not be aligned, and the result has the flag not_real. A burst lies over {} "
          "samples from where it should, in the sweep or in a view, or complex samples that are "
          "co-added have slipped by a part of one. "
          "Check input.sweep_directions, or set reject_outliers.",
          name_sweeps(lost), survey::largest_slip);
    });
    return checks.point_at({.flags = flag::not_real});
  }
  if (!tasks.finds_slips && !(tasks.finds_shifts && tasks.co_adds)) return;
  const auto misfit_of = [&](const SweepVerdict& verdict) {
    const bool is_left_out = verdict.is_rejected && !tasks.co_adds;
    return (verdict.slip != 0 || verdict.cold_slip != 0 || verdict.is_doubtful) && !is_left_out
               ? double{verdict.misfit}
               : 0;
  };
  const double misfit = misfit_of(std::ranges::max(verdicts, {}, misfit_of));
  constexpr double largest_doubtful_misfit = 0.003;
  const auto limit_of = [&](const SweepVerdict& verdict) {
    return verdict.is_doubtful ? largest_doubtful_misfit : largest_misfit;
  };
  const auto poor = sweeps_where(verdicts, [&](const SweepVerdict& verdict) {
    return misfit_of(verdict) > limit_of(verdict);
  });
  checks.add("slips", misfit, poor.empty() ? largest_misfit : limit_of(verdicts[poor.front()]),
             !poor.empty(), [&] {
               return fmt::format(
                   "the slips of {} leave an imaginary part of up to {:.2g}, so they may be wrong, "
                   "or not all that is. Check that the views run in the "
                   "scene's directions, and that the instrument has not drifted since.",
                   name_sweeps(poor), misfit);
             });
}

}  // namespace

CheckList check_verdicts(const std::string& subject, const survey::Tasks& tasks,
                         std::span<const SweepVerdict> verdicts) {
  CheckList checks(subject);
  if (verdicts.empty()) return checks;
  if (tasks.finds_outliers) check_outliers(subject, tasks, verdicts, checks);
  check_slips(verdicts, tasks, checks);
  if (tasks.finds_slips && share_a_small_slip(verdicts)) {
    checks.advise(fmt::format(
        "all sweeps were moved by about {:.2g} samples. A drift of the instrument's emission looks "
        "the same: if there may be one, give views from before and after the scene.",
        verdicts.front().slip));
  }
  if (verdicts.front().are_too_weak) {
    checks.advise(
        fmt::format("{}{}the sweeps are too weak to show whether they have slipped, and were added "
                    "as they are. If they do slip, the spectrum is too low.",
                    subject, subject.empty() ? "" : ": "));
  }
  if (tasks.co_adds && !tasks.knows_directions) {
    checks.add_at_most("directions", verdicts.front().alternates ? 1 : 0, 0, [] {
      return std::string(
          "the even sweeps differ from the odd ones, as when they alternate in direction, and "
          "co_add has added them all. Set input.sweep_directions to 2.");
    });
  }
  return checks;
}

void check_short_wing(std::span<const SweepVerdict> verdicts, Index zpd, Index samples,
                      CheckList& checks) {
  const auto wing = static_cast<double>(std::min(zpd, samples - 1 - zpd));
  // A window leaves little of the ends of a scan with two long wings.
  if (verdicts.empty() || wing > 0.4 * static_cast<double>(samples)) return;
  const float outward = 2 * zpd < samples ? -1 : 1;
  const auto lost = [&](const SweepVerdict& verdict) {
    const float slip = std::max({0.0F, outward * verdict.whole_slip, outward * verdict.cold_slip});
    return verdict.is_rejected ? 0 : slip / std::max(wing, 1.0);
  };
  constexpr double limit = 0.2;
  checks.add_at_most("short_wing", lost(std::ranges::max(verdicts, {}, lost)), limit, [&] {
    return fmt::format(
        "the slips of {} take over a fifth of the short wing of {} samples, and what was not "
        "measured cannot be moved back. Start the scans further from the burst.",
        name_sweeps(sweeps_where(
            verdicts, [&](const SweepVerdict& verdict) { return lost(verdict) > limit; })),
        wing);
  });
}

std::vector<Index> sweeps_where(std::span<const SweepVerdict> verdicts,
                                FunctionRef<bool(const SweepVerdict&)> holds) {
  std::vector<Index> sweeps;
  for (Index sweep = 0; sweep < std::ssize(verdicts); ++sweep) {
    if (holds(verdicts[sweep])) sweeps.push_back(sweep);
  }
  return sweeps;
}

std::string name_sweeps(std::span<const Index> sweeps) {
  constexpr std::size_t most_listed = 12;
  const std::span listed = sweeps.first(std::min(sweeps.size(), most_listed));
  return fmt::format(
      "{} {}{} (counted from 0)", sweeps.size() > 1 ? "sweeps" : "sweep", fmt::join(listed, ", "),
      listed.size() < sweeps.size() ? fmt::format(" and {} more", sweeps.size() - listed.size())
                                    : "");
}

}  // namespace centerburst
