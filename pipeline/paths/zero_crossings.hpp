#pragma once

// The reference laser's fringes, sampled at even times, as a clock of the mirror's travel.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/function_ref.hpp"
#include "core/index.hpp"

namespace centerburst {

/// The times, in samples, at which the fringes of one sweep cross their mean level.
class ZeroCrossings {
 public:
  /// Takes a sentence that goes on from the signal's name, and throws.
  using Refuse = FunctionRef<void(const std::string& problem)>;

  /// What the constructor takes of memory, with its argument.
  static constexpr Index bytes_per_sample = 6 * size_of<double>;

  /// Refuses a signal in which the fringes cannot all be counted.
  ZeroCrossings(std::span<const double> laser, Refuse refuse);

  [[nodiscard]] Index count() const { return std::ssize(times_); }
  /// The number of the first crossing at which the signal rises.
  [[nodiscard]] Index first_rising() const { return first_rising_; }
  /// Such a sentence, if something else than the fringes may have been counted.
  [[nodiscard]] const std::optional<std::string>& doubt() const { return doubt_; }
  /// Of the crossing of that number, which need not be whole. It is fitted to the crossings around
  /// it, which evens out their noise and any difference between the rising and the falling ones.
  [[nodiscard]] double time_of(double number) const;

 private:
  std::vector<double> times_;
  Index first_rising_ = 0;
  std::optional<std::string> doubt_;
};

}  // namespace centerburst
