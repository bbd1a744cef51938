#include "tools/campaign/campaign.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "centerburst/version.hpp"
#include "core/thread_pool.hpp"
#include "datasets/placeholders.hpp"
#include "pipeline/instrument.hpp"
#include "tools/campaign/file_list.hpp"
#include "tools/campaign/shared_plans.hpp"

namespace centerburst {
namespace {

class Campaign {
 public:
  Campaign(const Config& config, const std::vector<std::filesystem::path>& files,
           const RestoreOptions& options)
      : config_(config), ranks_(options.ranks), for_file_(options), monitor_(options.monitor) {
    for_file_.ranks = {};
    for_file_.rank_groups = ranks_.count();
    for_file_.files = std::ssize(files);
    for_file_.monitor.on_progress = {};
    Config one = config;
    for (const auto& file : files) {
      one.input.set("path", file.string());
      outcomes_.push_back({file, output_path(one)});
    }
    for (Index number = ranks_.own(); number < std::ssize(files); number += ranks_.count())
      own_.push_back(number);
  }

  CampaignSummary run() && {
    const Stopwatch watch;
    refuse_what_fails_all();
    std::string backend_name;
    if (const auto first = open_first()) {
      RestoreOptions together = for_file_;
      together.ranks = ranks_;
      const BackendChoice backend = choose_for_files(*first, together);
      backend_name = Processor(backend.kind, config_.run).description();
      SharedPlans side_by_side(*first, for_file_, backend, std::ssize(own_));
      restore(own_, side_by_side);
      // A file may have needed more memory than its share.
      std::vector<Index> cramped = own_;
      std::erase_if(cramped, [&](Index number) {
        return side_by_side.files_at_once() == 1 || outcomes_[number].facts.status ||
               outcomes_[number].facts.failure != ErrorKind::config;
      });
      SharedPlans single(*first, for_file_, backend, 1);
      restore(cramped, single);
    }
    share_outcomes();
    return {std::move(outcomes_), backend_name, ranks_.count(), watch.seconds()};
  }

 private:
  void refuse_what_fails_all() const {
    if (!config_.awaiting_file) read_opd_step(config_);
    Config copy = config_;
    for (const Options* source : copy.sources()) {
      if (const auto path = source->find<std::string>("path"); path && !has_placeholder(*path))
        open_cube_of(*source);
    }
  }

  static void record_failure(Outcome& outcome, const std::exception& thrown) {
    const Error error = as_error(thrown);
    if (error.kind() == ErrorKind::cancelled || error.kind() == ErrorKind::device) throw;
    outcome.facts = {std::nullopt, error.kind()};
    outcome.remarks = error.what();
  }

  /// The first file that can be planned, which is the same on all ranks.
  std::unique_ptr<OpenedInput> open_first() {
    for (Outcome& outcome : outcomes_) {
      try {
        return std::make_unique<OpenedInput>(config_for(config_, outcome.input));
      } catch (const std::exception& thrown) {
        record_failure(outcome, thrown);
      }
    }
    return nullptr;
  }

  void restore(const std::vector<Index>& numbers, SharedPlans& plans) {
    Progress progress(monitor_, "restoring the files", std::ssize(numbers));
    std::vector<FileWorkspace> workspaces(plans.files_at_once());
    ThreadPool(plans.files_at_once()).for_each(std::ssize(numbers), [&](Index worker, Index next) {
      Outcome& outcome = outcomes_[numbers[next]];
      try {
        const Summary summary =
            plans.restore(config_for(config_, outcome.input), workspaces[worker]);
        outcome.facts = {summary.status,
                         {},
                         summary.is_motion_pending ? 0 : summary.pixels(),
                         summary.flagged.pixels,
                         summary.validation};
        outcome.remarks = fmt::to_string(fmt::join(summary.checks.warnings(), "\n"));
        outcome.checks = summary.checks.to_json();
      } catch (const std::exception& thrown) {
        record_failure(outcome, thrown);
      }
      progress.advance(1);
    });
  }

  void share_outcomes() {
    static_assert(std::is_trivially_copyable_v<Outcome::Facts>);
    std::string own;
    for (const Index number : own_) {
      const Outcome& outcome = outcomes_[number];
      own.append(reinterpret_cast<const char*>(&outcome.facts), sizeof outcome.facts);
      own.append(outcome.remarks).push_back('\0');
      own.append(outcome.checks.text()).push_back('\0');
    }
    const std::vector<std::string> all = ranks_.exchange(own);
    for (Index rank = 0; rank < ranks_.count(); ++rank) {
      const char* next = all[rank].data();
      for (Index number = rank; number < std::ssize(outcomes_); number += ranks_.count()) {
        Outcome& outcome = outcomes_[number];
        std::memcpy(&outcome.facts, next, sizeof outcome.facts);
        outcome.remarks = next + sizeof outcome.facts;
        next += sizeof outcome.facts + outcome.remarks.size() + 1;
        outcome.checks = Json::from_text(next);
        next += outcome.checks.text().size() + 1;
      }
    }
  }

  const Config& config_;
  Ranks ranks_;
  RestoreOptions for_file_;
  Monitor monitor_;
  std::vector<Outcome> outcomes_;
  /// This rank's, by their numbers.
  std::vector<Index> own_;
};

Json outcome_json(const Outcome& outcome) {
  const auto& [status, failure, pixels, flagged, validation] = outcome.facts;
  std::vector<Json::Member> members{{"input", outcome.input},
                                    {"output", outcome.output},
                                    {"status", status ? to_string(*status) : "failed"}};
  if (!status) {
    members.insert(members.end(),
                   {{"exit_code", static_cast<int>(failure)}, {"error", outcome.remarks}});
    return Json::object(members);
  }
  std::vector<Json> warnings;
  std::istringstream lines(outcome.remarks);
  for (std::string line; std::getline(lines, line);) warnings.emplace_back(line);
  members.insert(members.end(), {{"pixels", pixels},
                                 {"flagged", flagged},
                                 {"validated_pixels", validation.pixels},
                                 {"largest_error",
                                  validation.pixels > 0 ? Json(validation.largest_error) : Json()},
                                 {"checks", outcome.checks},
                                 {"warnings", Json::array(warnings)}});
  return Json::object(members);
}

}  // namespace

Index CampaignSummary::count(std::optional<Summary::Status> status) const {
  return std::ranges::count(outcomes, status,
                            [](const Outcome& outcome) { return outcome.facts.status; });
}

Json CampaignSummary::to_json() const {
  std::vector<Json> files(outcomes.size());
  std::ranges::transform(outcomes, files.begin(), outcome_json);
  using enum Summary::Status;
  return Json::object({{"status", count({}) > 0        ? "failed"
                                  : count(checked) > 0 ? "checked"
                                                       : "done"},
                       {"version", version},
                       {"backend", backend.substr(0, backend.find(' '))},
                       {"ranks", ranks},
                       {"seconds", seconds},
                       {"done", count(done)},
                       {"skipped", count(skipped)},
                       {"failed", count({})},
                       {"files", Json::array(files)}});
}

CampaignSummary run_campaign(const Config& config, const std::vector<std::filesystem::path>& files,
                             const RestoreOptions& options) {
  return Campaign(config, files, options).run();
}

}  // namespace centerburst
