#include "kernels/fourier.hpp"

#include <algorithm>
#include <bit>

namespace centerburst {
namespace {

/// A power of two, or 5/8 or 3/4 of one, that the widest vectors divide.
Index fast_length(Index least) {
  constexpr Index lanes = 16;
  if (least == 1) return 1;
  const auto power = static_cast<Index>(std::bit_ceil<std::uint64_t>(std::max(least, lanes)));
  for (const Index eighths : {5, 6}) {
    const Index length = power / 8 * eighths;
    if (length >= least && length % lanes == 0) return length;
  }
  return power;
}

Index linear_period(Index input, Index reference, Index first_lag, Index lags) {
  return fast_length(std::max(
      {input - std::min<Index>(first_lag, 0), reference + first_lag + lags - 1, reference, lags}));
}

}  // namespace

Correlation Correlation::linear(Plane input, Plane reference, Plane first_lag, Plane lags) {
  return {input,
          reference,
          first_lag,
          lags,
          {linear_period(input.rows, reference.rows, first_lag.rows, lags.rows),
           linear_period(input.columns, reference.columns, first_lag.columns, lags.columns)}};
}

}  // namespace centerburst
