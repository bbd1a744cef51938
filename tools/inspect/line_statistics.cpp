#include "tools/inspect/line_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

#include "tools/inspect/line_sample.hpp"

namespace centerburst::inspection {
namespace {

/// Of a line without noise.
constexpr double highest_crest = 1000;

struct LinePeak {
  Index position;
  double crest;
};

template <class T>
T nth_smallest(std::vector<T> values, std::size_t rank) {
  std::ranges::nth_element(values, values.begin() + static_cast<Index>(rank));
  return values[rank];
}

template <class T>
T median_value(const std::vector<T>& values) {
  return nth_smallest(values, values.size() / 2);
}

Index farthest_from_mean(std::span<const double> line, Index parts) {
  const Index length = std::ssize(line) / parts;
  const auto sample = [&](Index i) {
    return std::complex(line[i * parts], parts == 2 ? line[2 * i + 1] : 0);
  };
  std::complex<double> mean;
  for (Index i = 0; i < length; ++i) mean += sample(i) / static_cast<double>(length);
  Index farthest = 0;
  for (Index i = 1; i < length; ++i) {
    if (std::norm(sample(i) - mean) > std::norm(sample(farthest) - mean)) farthest = i;
  }
  return farthest;
}

/// The steps near `peak` against the median step. A burst rises and falls, in at least three large
/// steps: that tells it from an edge in an image, and from a hot pixel.
double crest_near(std::span<const double> line, Index parts, Index peak) {
  const Index length = std::ssize(line) / parts;
  const Index reach = std::max<Index>(8, length / 32);
  std::vector<double> steps;
  std::vector<double> near;
  double rise = 0;
  double fall = 0;
  for (Index i = 1; i < length; ++i) {
    const double step = line[i * parts] - line[(i - 1) * parts];
    steps.push_back(std::abs(step));
    if (std::abs(i - peak) > reach) continue;
    near.push_back(std::abs(step));
    rise = std::max(rise, step);
    fall = std::max(fall, -step);
  }
  if (near.size() < 3) return 0;
  const double height = std::min({rise, fall, nth_smallest(near, near.size() - 3)});
  const double crest = height / std::max(median_value(steps), height / highest_crest);
  return std::isfinite(crest) ? crest : 0;
}

/// From the strongest quarter of the lines, as much of a scene can be dark.
double burst_score(std::vector<LinePeak> peaks, Index length) {
  if (peaks.empty()) return 0;
  std::ranges::stable_sort(peaks, std::greater(), &LinePeak::crest);
  peaks.resize(ceil_div(std::ssize(peaks), 4));
  const double crest = peaks.back().crest;
  std::ranges::sort(peaks, {}, &LinePeak::position);
  const Index middle = peaks[peaks.size() / 2].position;
  const auto agreeing = std::ranges::count_if(peaks, [&](const LinePeak& peak) {
    return std::abs(peak.position - middle) <= std::max<Index>(2, length / 16);
  });
  return crest * static_cast<double>(agreeing) / static_cast<double>(peaks.size());
}

std::optional<ZpdSpread> spread_of(const std::vector<LinePeak>& peaks, Index length) {
  std::vector<Index> positions;
  std::vector<Index> short_wings;
  for (const auto& [position, crest] : peaks) {
    if (crest < LineStatistics::least_burst) continue;
    positions.push_back(position);
    short_wings.push_back(std::min(position, length - 1 - position));
  }
  if (positions.empty()) return std::nullopt;
  const Index short_wing = median_value(short_wings);
  return ZpdSpread{std::ranges::min(positions), median_value(positions),
                   std::ranges::max(positions), short_wing, length - 1 - short_wing};
}

}  // namespace

std::optional<double> LineStatistics::likely_clipping_level() const {
  const double bits = std::log2(highest + 1);
  const bool is_clipped = saturated == 0 && samples_at_highest > 1 && bits >= 10 && bits <= 32 &&
                          std::exp2(std::round(bits)) == highest + 1;
  return is_clipped ? std::optional(highest) : std::nullopt;
}

LineStatistics measure_lines(const CubeReader& cube, Index axis) {
  const SampleFormat format = cube.info().format;
  const Saturation ends = cube.info().saturation.within(saturation_of(format.type));
  LineStatistics statistics;
  std::vector<LinePeak> peaks;
  sample_lines(cube, axis, [&](std::span<const double> line) {
    ++statistics.lines;
    if (!std::ranges::all_of(line, [](double value) { return std::isfinite(value); })) {
      ++statistics.not_finite;
      return;
    }
    const auto [lowest, highest] = std::ranges::minmax(line);
    if (highest > statistics.highest) statistics.samples_at_highest = 0;
    statistics.lowest = std::min(statistics.lowest, lowest);
    statistics.highest = std::max(statistics.highest, highest);
    statistics.samples_at_highest += std::ranges::count(line, statistics.highest);
    if (highest >= ends.high || lowest <= ends.low) ++statistics.saturated;
    if (std::equal(line.begin() + format.parts(), line.end(), line.begin())) {
      ++statistics.constant;
      return;
    }
    const Index position = farthest_from_mean(line, format.parts());
    peaks.push_back({position, crest_near(line, format.parts(), position)});
  });
  statistics.burst = burst_score(peaks, cube.info().shape[axis]);
  statistics.zpd = spread_of(peaks, cube.info().shape[axis]);
  return statistics;
}

}  // namespace centerburst::inspection
