#include "pipeline/checks/check_list.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace centerburst {

void CheckList::add(std::string_view name, double value, double limit, bool fails,
                    Explanation explain) {
  Check check{std::string(name), fails ? Check::Status::failed : Check::Status::passed, value,
              limit};
  if (fails) {
    check.warning = subject_.empty() ? explain() : fmt::format("in {}, {}", subject_, explain());
    advise(check.warning);
  }
  latest_warning_ = check.warning;
  merge(std::move(check));
}

void CheckList::point_at(Suspects suspects) {
  const auto warning = std::ranges::find(warnings_, latest_warning_);
  if (warning == warnings_.end()) return;
  suspects.among = pixels_;
  suspects_[warning - warnings_.begin()] = std::move(suspects);
}

void CheckList::skip(std::string_view name) { merge({std::string(name)}); }

void CheckList::advise(std::string warning, Suspects suspects) {
  if (std::ranges::count(warnings_, warning) > 0) return;
  warnings_.push_back(std::move(warning));
  suspects_.push_back(std::move(suspects));
}

CheckList& CheckList::operator+=(const CheckList& other) {
  for (const Check& check : other.checks_) merge(check);
  for (std::size_t i = 0; i < other.warnings_.size(); ++i)
    advise(other.warnings_[i], other.suspects_[i]);
  return *this;
}

void CheckList::shorten_warnings(std::size_t count,
                                 FunctionRef<std::string(const std::string&)> shorten) {
  warnings_.resize(std::min(warnings_.size(), count));
  suspects_.resize(warnings_.size());
  for (std::string& warning : warnings_) warning = shorten(warning);
}

void CheckList::merge(Check check) {
  const auto known = std::ranges::find(checks_, check.name, &Check::name);
  if (known == checks_.end()) return checks_.push_back(std::move(check));
  if (known->status != Check::Status::failed && check.status == Check::Status::failed)
    *known = std::move(check);
}

std::vector<std::string_view> CheckList::names_with(Check::Status status) const {
  std::vector<std::string_view> names;
  for (const Check& check : checks_) {
    if (check.status == status) names.emplace_back(check.name);
  }
  return names;
}

void CheckList::require_none_failed() const {
  std::string failures;
  for (const Check& check : checks_) {
    if (check.status == Check::Status::failed)
      failures += fmt::format(" {}: {}", check.name, check.warning);
  }
  if (!failures.empty())
    fail(ErrorKind::check, "a check failed, and run.on_warning is fail.{}", failures);
}

Json CheckList::to_json() const {
  std::vector<Json> entries;
  entries.reserve(checks_.size());
  for (const auto& [name, status, value, limit, warning] : checks_) {
    entries.push_back(Json::object({{"name", name},
                                    {"status", to_string(status)},
                                    {"value", value ? Json(*value) : Json()},
                                    {"limit", limit ? Json(*limit) : Json()}}));
  }
  return Json::array(entries);
}

std::string_view to_string(Check::Status status) {
  return status == Check::Status::passed   ? "passed"
         : status == Check::Status::failed ? "failed"
                                           : "skipped";
}

}  // namespace centerburst
