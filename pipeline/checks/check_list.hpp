#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "centerburst/check.hpp"
#include "core/function_ref.hpp"
#include "core/json.hpp"
#include "core/options.hpp"
#include "core/shape.hpp"

namespace centerburst {

/// The pixels that a warning is about. With nothing set, it concerns them all alike.
struct Suspects {
  /// Those that have any of these flags,
  std::uint32_t flags = 0;
  /// or their ZPD outside these samples,
  std::optional<IndexRange> usual_zpds = {};
  /// or these of the sample, by their numbers `among` the pixels of the array that was checked.
  std::vector<Index> pixels = {};
  Shape among = {};
};

/// The checks of a run. One that is made of several arrays has a single entry, with the worst
/// outcome, and a warning for each array that fails.
class CheckList {
 public:
  /// Words a failure.
  using Explanation = FunctionRef<std::string()>;

  CheckList() = default;
  /// The warnings start with `subject`, which is empty for the input, and are about those pixels.
  explicit CheckList(std::string subject, const Shape& pixels = {})
      : subject_(std::move(subject)), pixels_(pixels) {}

  void add(std::string_view name, double value, double limit, bool fails, Explanation explain);
  void add_at_most(std::string_view name, double value, double limit, Explanation explain) {
    add(name, value, limit, value > limit, explain);
  }
  void add_at_least(std::string_view name, double value, double limit, Explanation explain) {
    add(name, value, limit, value < limit, explain);
  }
  /// For the check that was added last. It does nothing if that has passed.
  void point_at(Suspects suspects);
  void skip(std::string_view name);
  /// A warning that is no failed check.
  void advise(std::string warning, Suspects suspects = {});
  CheckList& operator+=(const CheckList& other);

  /// Keeps the first so many, each as `shorten` leaves it.
  void shorten_warnings(std::size_t count, FunctionRef<std::string(const std::string&)> shorten);

  [[nodiscard]] const std::vector<Check>& checks() const { return checks_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  /// For each of the warnings.
  [[nodiscard]] const std::vector<Suspects>& suspects() const { return suspects_; }
  [[nodiscard]] std::vector<std::string_view> names_with(Check::Status status) const;

  /// Throws an error of the kind `check` if one has failed.
  void require_none_failed() const;

  /// A list of {name, status, value, limit}.
  [[nodiscard]] Json to_json() const;

 private:
  void merge(Check check);

  std::string subject_;
  Shape pixels_;
  std::vector<Check> checks_;
  std::vector<std::string> warnings_;
  std::vector<Suspects> suspects_;
  std::string latest_warning_;
};

std::string_view to_string(Check::Status status);

}  // namespace centerburst
