#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <vector>

#include "core/index.hpp"

namespace centerburst {

/// The value below which that share of them lies. There must be one.
inline double quantile_of(std::vector<double> values, double share) {
  const auto nth = values.begin() + static_cast<Index>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, nth);
  return *nth;
}

inline double median_of(std::vector<double> values) { return quantile_of(std::move(values), 0.5); }

/// The median of `value(i)` for a few i from all over 0 to `count` - 1, of which there must be one.
template <class Value>
double rough_median(Index count, const Value& value) {
  constexpr Index most = 48;
  std::vector<double> some(std::min(count, most));
  for (Index i = 0; i < std::ssize(some); ++i) some[i] = value(i * count / std::ssize(some));
  return median_of(std::move(some));
}

using SampleColumn = Eigen::Ref<const Eigen::ArrayXd>;

/// The median step from sample to sample. For Gaussian noise it is 0.95 standard deviations.
inline double typical_step(const SampleColumn& x) {
  return rough_median(x.size() - 1, [&](Index i) { return std::abs(x[i + 1] - x[i]); });
}

}  // namespace centerburst
