#include "pipeline/checks/census.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "pipeline/chain.hpp"

namespace centerburst {
namespace {

/// Much of a scene can be dark, and its flags say so.
constexpr double largest_burstless_share = 0.5;
constexpr double largest_unreal_share = 0.25;

void check_bursts(const Chain& chain, const Census& census, CheckList& checks) {
  const double share = static_cast<double>(census.no_burst) / static_cast<double>(census.usable);
  checks.add_at_most("centre_burst", share, largest_burstless_share, [&] {
    return fmt::format(
        "no centre burst stands out in {} of {} pixels, so their ZPDs may be those of noise, a "
        "spike or a drift. {}",
        census.no_burst, census.usable,
        chain.has_stage("dc_removal")
            ? "Check the shutter and input.opd_axis. Spikes need despike, a drift "
              "brightness_correction or dc_removal.method, and narrow-band light zpd.index."
            : "Add dc_removal, and check the shutter and input.opd_axis.");
  });
  checks.point_at({.flags = flag::no_burst});
}

/// The stretches around the commonest ZPD that no gap wider than `gap` parts from it.
IndexRange main_cluster(const Census& census, Index gap) {
  const Index commonest = std::ranges::max_element(census.by_zpd) - census.by_zpd.begin();
  IndexRange cluster{commonest, commonest};
  for (Index i = commonest; i < Census::stretches && i <= cluster.last + gap; ++i) {
    if (census.by_zpd[i] > 0) cluster.last = i;
  }
  for (Index i = commonest; i >= 0 && i >= cluster.first - gap; --i) {
    if (census.by_zpd[i] > 0) cluster.first = i;
  }
  return cluster;
}

void check_zpd_spread(const Chain& chain, const Census& census, CheckList& checks) {
  const Index samples = chain.program.even_samples;
  const int bits = Census::stretch_bits(samples);
  const Index reach = BurstRule::for_scan(samples).reach;
  const Index gap = 1 + (2 * reach >> bits);
  const IndexRange cluster = main_cluster(census, gap);
  const auto is_near = [&](Index stretch) {
    return stretch >= cluster.first - gap && stretch <= cluster.last + gap;
  };
  Index strays = 0;
  for (Index i = 0; i < Census::stretches; ++i) {
    // A backward sweep has its ZPD as far from the other end.
    if (!is_near(i) && !is_near((samples - 1 - (i << bits)) >> bits)) strays += census.by_zpd[i];
  }
  // Noise passes for a burst now and then, the more often the shorter the scan.
  const Index excused = ceil_div(census.no_burst * 4 * (2 * reach + 1), samples);
  const IndexRange usual{cluster.first << bits, std::min((cluster.last + 1) << bits, samples) - 1};
  checks.add_at_most("zpd_spread", static_cast<double>(strays), static_cast<double>(excused), [&] {
    return fmt::format(
        "the ZPD of {} of {} pixels lies far from the others', which are at the samples {} to {}. "
        "A disturbance may have been taken for the burst: look at /zpd, and set zpd.search.",
        strays, census.usable, usual.first, usual.last);
  });
  checks.point_at({.usual_zpds = usual});
}

void check_imaginary_part(const Census& census, CheckList& checks) {
  const double share = static_cast<double>(census.not_real) / static_cast<double>(census.usable);
  checks.add_at_most("imaginary_part", share, largest_unreal_share, [&] {
    return fmt::format("the calibrated spectra of {} of {} pixels have a large imaginary part, {}",
                       census.not_real, census.usable, differing_phase_advice);
  });
  checks.point_at({.flags = flag::not_real});
}

}  // namespace

int Census::stretch_bits(Index samples) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>((samples - 1) / stretches)));
}

Census& Census::operator+=(const Census& other) {
  usable += other.usable;
  no_burst += other.no_burst;
  not_real += other.not_real;
  std::ranges::transform(by_zpd, other.by_zpd, by_zpd.begin(), std::plus<>());
  return *this;
}

void compare_wings(const Chain& chain, const Census& of_input, std::string_view source,
                   const Census& of_source, CheckList& checks) {
  const Index samples = chain.program.even_samples;
  const Index stretch = Index{1} << Census::stretch_bits(samples);
  const auto long_wing = [&](const Census& census) -> std::optional<Index> {
    const auto commonest = std::ranges::max_element(census.by_zpd);
    if (*commonest == 0) return std::nullopt;
    return Wings(samples, (commonest - census.by_zpd.begin()) * stretch + stretch / 2).long_wing;
  };
  const auto own = long_wing(of_input);
  const auto other = long_wing(of_source);
  if (chain.output.window_half_width || !own || !other ||
      std::abs(*own - *other) <= stretch + std::max<Index>(*own / 50, 8))
    return;
  checks.advise(fmt::format(
      "the long wing has about {} samples in the input and {} in {}, so their line shapes differ, "
      "and narrow lines do not cancel. Set apodization.half_width to less than both.",
      *own, *other, source));
}

void check_census(const Chain& chain, const Census& census, CheckList& checks) {
  const bool is_calibrated = chain.find_op<op::Calibrate>() != nullptr;
  if (chain.searches_zpd() && census.usable == 0) {
    checks.skip("centre_burst");
    checks.skip("zpd_spread");
  } else if (chain.searches_zpd()) {
    check_bursts(chain, census, checks);
    check_zpd_spread(chain, census, checks);
  }
  if (is_calibrated)
    census.usable > 0 ? check_imaginary_part(census, checks) : checks.skip("imaginary_part");
}

}  // namespace centerburst
