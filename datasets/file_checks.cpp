#include "datasets/file_checks.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "datasets/file_sink.hpp"
#include "datasets/formats/text.hpp"
#include "datasets/outputs/output.hpp"
#include "datasets/recorded_opd.hpp"
#include "pipeline/checks/signals.hpp"

namespace centerburst {
namespace {

/// Relative. A step with five digits, or a laser's nominal wavenumber, stays within it.
constexpr double largest_step_error = 1e-4;
/// In steps. A frame that is missing makes half of one or more.
constexpr double largest_unevenness = 0.25;

void doubt_short_axes(const CubeReader& cube, Measurement& measurement) {
  const Shape& shape = cube.info().shape;
  for (Index axis = 0; axis < std::ssize(shape); ++axis) {
    if (const Index planned = cube.describe_axis(axis).planned_length; planned > shape[axis])
      measurement.doubts.push_back(
          fmt::format("Axis {} ends after {} of the {} places of its dimension, so the rest was "
                      "never written. The scan may have been aborted.",
                      axis, shape[axis], planned));
  }
}

class FileChecker {
 public:
  FileChecker(const OpenedInput& input, const Ranks& ranks)
      : input_(input),
        ranks_(ranks),
        has_positions_(input.config.instrument.find_source("opd_positions") != nullptr ||
                       input.config.instrument.find_source("laser_signal") != nullptr) {
    if (!has_positions_) step_cm_ = input.plan->spectra().output.opd_step_cm;
  }

  void check(const Options& source, bool is_input, CheckList& checks) {
    const CubeReader& cube = input_.files.cube(source);
    const bool is_view = !is_input && is_compared_with_input(source);
    if (is_view) check_identity(source, cube, checks);
    if (!seen_.insert(&cube).second) return;
    const std::string title = formats::printable(input_.files.title(source));
    Measurement measurement = cube.measurement();
    // Lags count samples, and spectra have no OPD.
    if (const Chain& chain = input_.plan->spectra();
        !chain.output.first_lag && !chain.reads_spectra())
      check_opd(RecordedOpd(cube, measurement), title, is_input, checks);
    check_missing(cube, title, checks);

    doubt_short_axes(cube, measurement);
    if (is_view) doubt_as_view(source, measurement);
    if (measurement.sweeps_alternate && input_.plan->geometry().directions == 1) {
      measurement.doubts.emplace_back(
          "Its sweeps run forward and backward, and are taken for one direction. If the input has "
          "both, set input.sweep_directions to 2. Otherwise take a source of the input's "
          "direction, such as background_forward.");
    }
    if (is_input && !measurement.stands_in_for.empty()) {
      measurement.doubts.push_back(
          fmt::format("The file has no {}, so this is restored in its place. If that is meant, "
                      "name it as input.dataset.",
                      measurement.stands_in_for));
    }
    checks.add_at_most("file", static_cast<double>(measurement.doubts.size()), 0, [&] {
      return fmt::format("{}: {}", title, fmt::join(measurement.doubts, " "));
    });
  }

 private:
  /// Adds what keeps a background or a blackbody view from matching the input.
  void doubt_as_view(const Options& source, Measurement& view) const {
    const Measurement own = input_.files.input().measurement();
    if (view.detector && own.detector && view.detector != own.detector) {
      view.doubts.push_back(fmt::format(
          "It is from detector {}, and the input from detector {}. Set {}.dataset to that one's.",
          *view.detector, *own.detector, source.name()));
    }
    if (gives_zpd_index(input_.config) && view.zpd && own.zpd && view.zpd != own.zpd) {
      view.doubts.push_back(
          fmt::format("It records its ZPD at sample {}, and the input at {}, but zpd.index serves "
                      "both. Empty that key, so that each finds its own.",
                      *view.zpd, *own.zpd));
    }
  }

  void check_identity(const Options& source, const CubeReader& cube, CheckList& checks) const {
    const CubeInfo& own = input_.files.input().info();
    std::error_code unreachable;
    if (cube.info().files.empty() ||
        rooted_dataset(own.dataset) != rooted_dataset(cube.info().dataset) ||
        !std::filesystem::equivalent(own.files.front(), cube.info().files.front(), unreachable))
      return;
    checks.add("background", 0, 0, true,
               [&] { return explain_own_background(source.name() != "ratio.background"); });
  }

  void check_opd(const RecordedOpd& recorded, const std::string& title, bool is_input,
                 CheckList& checks) {
    const Index axis = input_.plan->geometry().opd_axis;
    if (is_input && recorded.axis) {
      checks.add("opd_axis", static_cast<double>(axis), static_cast<double>(*recorded.axis),
                 axis != *recorded.axis, [&] {
                   return fmt::format(
                       "{} has its OPD on axis {}, and the config on axis {}. Set input.opd_axis.",
                       title, *recorded.axis, axis);
                 });
    }
    if (recorded.axis && !has_positions_) {
      checks.add_at_most("even_steps", recorded.unevenness, largest_unevenness, [&] {
        return fmt::format(
            "the OPD coordinates of {} stray from even steps by up to {:.3g} steps, as when frames "
            "were lost. Give them as instrument.opd_positions.",
            title, recorded.unevenness);
      });
    }
    if (!recorded.step_cm) return;
    if (!step_cm_) step_cm_ = recorded.step_cm;
    const double step = step_cm_.value_or(0);
    checks.add_at_most("opd_step", std::abs(*recorded.step_cm / step - 1), largest_step_error, [&] {
      return fmt::format(
          "{} records an OPD step of {:.7g} cm, and the run takes {:.7g} cm, which {}", title,
          *recorded.step_cm, step,
          is_input ? "scales every wavenumber. Check instrument.opd_step_cm, or the laser and "
                     "sample_spacing."
                   : "puts its bands elsewhere. Check instrument.opd_step_cm, and use a source "
                     "with the input's step.");
    });
  }

  void check_missing(const CubeReader& cube, const std::string& title, CheckList& checks) const {
    std::set<std::string> reasons;
    for (const std::string& lines :
         ranks_.exchange(fmt::to_string(fmt::join(cube.why_missing(), "\n")))) {
      for (const std::string_view reason : formats::split(lines, "\n"))
        reasons.insert(formats::printable(reason));
    }
    checks.add_at_most("missing_samples", static_cast<double>(reasons.size()), 0, [&] {
      return fmt::format(
          "samples of {} are missing, since {}. The pixels that need them are NaN, and flagged.",
          title, fmt::join(reasons, ", and since "));
    });
    checks.point_at({.flags = flag::not_finite});
  }

  const OpenedInput& input_;
  const Ranks& ranks_;
  bool has_positions_;
  /// With uneven steps, that of the first file that records one.
  std::optional<double> step_cm_;
  std::set<const CubeReader*> seen_;
};

}  // namespace

CheckList check_files(const OpenedInput& input, const Ranks& ranks) {
  FileChecker checker(input, ranks);
  CheckList checks;
  Config config = input.config;
  checker.check(config.input, true, checks);
  for (const Options* source : config.sources()) checker.check(*source, false, checks);
  if (!config.output.find<std::string>("path")) return checks;
  if (const auto warning = warn_of_ending(output_path(config))) checks.advise(*warning);
  return checks;
}

}  // namespace centerburst
