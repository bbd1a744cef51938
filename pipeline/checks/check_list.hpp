#pragma once

#include <string_view>
#include <vector>

#include "centerburst/check.hpp"
#include "core/function_ref.hpp"
#include "core/json.hpp"

namespace centerburst {

/// The checks of a run. One that is made of several arrays has a single entry, with the worst
/// outcome, and a warning for each array that fails.
class CheckList {
 public:
  /// Words a failure.
  using Explanation = FunctionRef<std::string()>;

  CheckList() = default;
  /// The warnings start with `subject`, which is empty for the input.
  explicit CheckList(std::string subject) : subject_(std::move(subject)) {}

  void add(std::string_view name, double value, double limit, bool fails, Explanation explain);
  void add_at_most(std::string_view name, double value, double limit, Explanation explain) {
    add(name, value, limit, value > limit, explain);
  }
  void add_at_least(std::string_view name, double value, double limit, Explanation explain) {
    add(name, value, limit, value < limit, explain);
  }
  void skip(std::string_view name);
  /// A warning that is no failed check.
  void advise(std::string warning);
  CheckList& operator+=(const CheckList& other);

  /// Keeps the first so many, each as `shorten` leaves it.
  void shorten_warnings(std::size_t count, FunctionRef<std::string(const std::string&)> shorten);

  [[nodiscard]] const std::vector<Check>& checks() const { return checks_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  [[nodiscard]] std::vector<std::string_view> names_with(Check::Status status) const;

  /// Throws an error of the kind `check` if one has failed.
  void require_none_failed() const;

  /// A list of {name, status, value, limit}.
  [[nodiscard]] Json to_json() const;

 private:
  void merge(Check check);

  std::string subject_;
  std::vector<Check> checks_;
  std::vector<std::string> warnings_;
};

std::string_view to_string(Check::Status status);

}  // namespace centerburst
