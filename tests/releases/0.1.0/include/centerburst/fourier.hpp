#pragma once

// Transforms and pulse compression of batches. An object serves one thread and one stream at a
// time.
//
// The arrays of a call lie in the same kind of memory. With host memory it returns when the result
// is there. Device memory needs the cuda backend, and the call only adds work to `stream`.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "centerburst/array.hpp"
#include "centerburst/execution.hpp"

namespace centerburst {

/// The complex transform over the last one, two or three axes, of any lengths:
///
///     forward   X[k] = sum of x[n] exp(-2 pi i k n / N)
///     inverse   x[n] = sum of X[k] exp(+2 pi i k n / N) / N
///
/// along each of them. Any axes before those count the arrays of a batch.
class CENTERBURST_API Transform {
 public:
  explicit Transform(const std::vector<std::int64_t>& lengths, const Execution& execution = {});
  Transform(Transform&&) noexcept;
  Transform& operator=(Transform&&) noexcept;
  ~Transform();

  /// Both are complex float32 of one shape. They are the same array, or do not overlap.
  void forward(const ConstArray& input, const Array& output, CudaStream stream = nullptr);
  void inverse(const ConstArray& input, const Array& output, CudaStream stream = nullptr);

 private:
  struct CENTERBURST_PRIVATE State;
  std::unique_ptr<State> state_;
};

struct MatchedFilterOptions {
  /// Lags wrap round the signal's ends, in place of running past them.
  bool circular = false;
  /// As for the stage `apodization`. It spans the reference, but for any zeros at its ends.
  std::string window = "boxcar";
};

/// Correlates signals with a reference r, under a window w:
///
///     y[lag] = sum of x[n + lag] w[n] conj(r[n]) / sum of w[n] |r[n]|^2
///
/// So a copy of r that starts at sample d gives its amplitude at the lag d.
class CENTERBURST_API MatchedFilter {
 public:
  /// `reference` has one axis and lies in host memory. The signals will have `samples` each.
  MatchedFilter(const ConstArray& reference, std::int64_t samples,
                const MatchedFilterOptions& options = {}, const Execution& execution = {});
  MatchedFilter(MatchedFilter&&) noexcept;
  MatchedFilter& operator=(MatchedFilter&&) noexcept;
  ~MatchedFilter();

  /// 1 less the reference's length, or 0 if circular. The last lag is samples - 1.
  [[nodiscard]] std::int64_t first_lag() const;
  [[nodiscard]] std::int64_t lags() const;

  /// `signals` is float32, real or complex, and its last axis has the samples. That of `output` has
  /// the lags. It is complex float32 if the signals or the reference are complex, and else real.
  void run(const ConstArray& signals, const Array& output, CudaStream stream = nullptr);

 private:
  struct CENTERBURST_PRIVATE State;
  std::unique_ptr<State> state_;
};

}  // namespace centerburst
