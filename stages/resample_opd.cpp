// From samples at instrument.opd_positions to as many at even steps. With a laser signal, the stage
// is that of resample_in_time.cpp, and with a path for each row of a scan that of
// resample_fringes.cpp.

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

#include "core/lazy.hpp"
#include "core/limits.hpp"
#include "stages/reference_fits.hpp"
#include "stages/reference_pixel.hpp"
#include "stages/resample_fringes.hpp"
#include "stages/resample_in_time.hpp"
#include "stages/warnings.hpp"

namespace centerburst {
namespace {

constexpr int quintic = 5;
/// In mean steps. A spline through closer samples would amplify their noise.
constexpr double least_step = 0.1;

/// The smallest step in the direction of the scan, in mean steps. Negative if it ever turns back.
double smallest_step(const std::vector<double>& positions) {
  const double direction = positions.back() > positions.front() ? 1 : -1;
  double smallest = 1;
  for (std::size_t i = 1; i < positions.size(); ++i)
    smallest = std::min(smallest, direction * (positions[i] - positions[i - 1]));
  return smallest;
}

/// The samples in ascending order, without any that lies within `least_step` of the one before.
std::vector<std::int32_t> distinct_samples(const std::vector<double>& positions) {
  std::vector<std::int32_t> order(positions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::int32_t i) { return positions[i]; });
  std::vector<std::int32_t> kept;
  for (const std::int32_t i : order) {
    if (kept.empty() || positions[i] - positions[kept.back()] >= least_step) kept.push_back(i);
  }
  return kept;
}

/// One of the two fits, and what the user should know of the choice.
struct OpdFit {
  /// The samples that the matrix takes, unless that is all of them as they come.
  std::vector<std::int32_t> order;
  TapMatrix matrix;
  std::function<ReferenceFit()> reference;
  std::optional<std::string> warning;
};

/// The spline through the samples in `order` that has no break at the two next to either end.
OpdFit spline_through(const std::vector<std::int32_t>& order, const std::vector<double>& positions,
                      std::optional<std::string> warning) {
  std::vector<double> sorted(order.size());
  std::ranges::transform(order, sorted.begin(), [&](std::int32_t i) { return positions[i]; });
  std::vector<double> breaks(sorted.begin() + 2, sorted.end() - 2);
  breaks.front() = sorted.front();
  breaks.back() = sorted.back();
  const Index samples = std::ssize(positions);
  const bool is_in_order = std::ssize(order) == samples && std::ranges::is_sorted(order);
  const auto reference = [=]() -> ReferenceFit {
    return [order, fit = reference_spline(quintic, breaks, sorted, even_points(samples))](
               const Eigen::ArrayXd& values) { return fit(values(order)); };
  };
  return {is_in_order ? std::vector<std::int32_t>() : order, interpolate_by_spline(sorted, samples),
          reference, std::move(warning)};
}

OpdFit choose_fit(const Options& options, const std::vector<double>& positions,
                  StageContext& context) {
  const Index samples = std::ssize(positions);
  const auto method = options.get<std::string>("method");
  const std::vector<std::int32_t> distinct = distinct_samples(positions);
  const Index crowded = samples - std::ssize(distinct);
  const bool spline_fits = std::ssize(distinct) > quintic;
  std::optional<std::string> warning;
  if (method == "spline" ||
      (method == "auto" && spline_fits && smallest_step(positions) >= least_step)) {
    if (!spline_fits)
      options.reject("needs 6 distinct positions for a spline. Use method: least_squares.");
    // The last term is for the sorted positions, the breaks and the order, which the reference is
    // made of.
    context.reserve(spline_matrix_bytes(samples) +
                    reference_spline_bytes(quintic, samples, samples) +
                    3 * samples * size_of<double>);
    if (crowded > 0)
      warning = fmt::format(
          "resample_opd leaves out {} of {} samples, each within a tenth of a step of another.",
          crowded, samples);
    return spline_through(distinct, positions, warning);
  }
  if (samples > limits::least_squares_samples) {
    options.reject(
        fmt::format("would take least squares for {} samples, and the limit for that is {}. Use "
                    "method: spline, which sorts the positions and leaves out those that coincide.",
                    samples, limits::least_squares_samples));
  }
  context.reserve(sinc_fit_bytes(samples));

  if (method == "auto" && spline_fits && crowded == 0)
    warning =
        "resample_opd took least squares because the positions are out of order. Unless they "
        "have wide gaps, method: spline, which sorts them, is more exact.";
  const auto damping = options.get<double>("damping");
  return {{},
          fit_sincs(positions, damping),
          [=] { return reference_sinc_fit(positions, damping); },
          warning};
}

/// The fits for all paths of an array.
struct OpdFits {
  OpdFits(const Options& options, const Paths& paths, StageContext& context)
      : warnings(paths.warnings) {
    const bool are_several = paths.count() > 1;
    if (are_several) context.reserve(paths.count() * paths.samples * size_of<std::int32_t>);
    bool has_warned = false;
    for (const std::vector<double>& positions : paths.positions) {
      OpdFit fit = choose_fit(options, positions, context);
      if (fit.warning && !std::exchange(has_warned, true)) warnings.push_back(*fit.warning);
      if (are_several) {
        append(fit, paths);
      } else {
        orders = std::move(fit.order);
        matrices = std::move(fit.matrix);
      }
      references.emplace_back(std::move(fit.reference));
    }
  }

  /// Path after path. A single path has no order if it needs none.
  std::vector<std::int32_t> orders;
  TapMatrix matrices;
  std::deque<Lazy<ReferenceFit>> references;
  std::vector<std::string> warnings;

 private:
  void append(const OpdFit& fit, const Paths& paths) {
    // With room to spare, as growing would hold the taps twice. Unused pages take no memory.
    if (orders.empty()) matrices.taps.reserve(2 * paths.count() * fit.matrix.taps.size());
    for (std::int32_t i = 0; i < paths.samples; ++i)
      orders.push_back(i < std::ssize(fit.order) ? fit.order[i] : i);
    for (TapMatrix::Block block : fit.matrix.blocks) {
      block.first_tap += static_cast<std::int32_t>(matrices.taps.size());
      matrices.blocks.push_back(block);
    }
    matrices.taps.insert(matrices.taps.end(), fit.matrix.taps.begin(), fit.matrix.taps.end());
  }
};

class ResampleOpd final : public PixelStage {
 public:
  ResampleOpd(const Options& options, const Paths& paths, TableSlot path_numbers,
              StageContext& context)
      : samples_(paths.samples),
        path_numbers_(path_numbers),
        fits_(context.once([&] { return OpdFits(options, paths, context); }, &paths)) {
    if (!context.is_validated()) return;
    for (const Lazy<ReferenceFit>& reference : fits_->references) reference.get();
  }

  void apply(ReferencePixel& pixel) const override {
    const ReferenceFit& fit = fits_->references[pixel.path_number(path_numbers_)].get();
    pixel.note_resampling();
    for (auto part : pixel.x.colwise()) part = fit(part);
  }

  void lower(std::vector<Op>& ops) const override {
    const TapMatrix& matrices = fits_->matrices;
    if (path_numbers_ != no_table) {
      ops.emplace_back(op::MapByPath{fits_->orders,
                                     matrices.blocks,
                                     matrices.taps,
                                     {{path_numbers_}},
                                     static_cast<int>(samples_)});
      return;
    }
    if (!fits_->orders.empty()) ops.emplace_back(op::Reorder{fits_->orders});
    ops.emplace_back(op::MapSamples(matrices));
  }

  /// The last term is for a sorted copy.
  [[nodiscard]] Index reference_bytes() const override {
    return reference_spline_call_bytes(quintic, samples_, samples_) + samples_ * size_of<double>;
  }

  [[nodiscard]] std::optional<std::string> warning(Index /*zpd*/) const override {
    return as_one_warning(fits_->warnings);
  }

 private:
  Index samples_;
  TableSlot path_numbers_;
  std::shared_ptr<const OpdFits> fits_;
};

std::unique_ptr<Stage> make_resample_opd(const Options& options, Signal& signal,
                                         StageContext& context) {
  if (!signal.paths)
    options.reject("needs instrument.opd_positions or laser_signal. Add one, or remove it.");
  const bool is_timed = signal.paths->positions.empty();
  if ((is_timed || signal.paths->are_fringes) && options.get<std::string>("method") != "auto") {
    options.reject("method",
                   "offers no choice with a laser signal, or with opd_positions for each row of a "
                   "scan. Remove it.");
  }
  const TableSlot path_numbers = context.path_numbers();
  const Signal uneven = std::exchange(signal, signal.on_even_steps());
  if (is_timed) return make_resample_in_time(uneven, path_numbers, context);
  if (uneven.paths->are_fringes) return make_resample_fringes(uneven, path_numbers, context);
  return std::make_unique<ResampleOpd>(options, *uneven.paths, path_numbers, context);
}

}  // namespace

template <>
StageType describe_stage<stage::ResampleOpd>() {
  return {
      .name = "resample_opd",
      .summary =
          "Moves samples onto even steps, by instrument.opd_positions or laser_signal. Implied "
          "before the ZPD is found",
      .options =
          {{.name = "method",
            .type = OptionType::choice,
            .help = "for opd_positions; auto takes a quintic spline if they run one way with no "
                    "step under a "
                    "tenth of the mean, and else a fit of sinc functions",
            .fallback = "auto",
            .choices = {"auto", "spline", "least_squares"},
            .field = field<&stage::ResampleOpd::method>},
           {.name = "damping",
            .type = OptionType::real,
            .help = "how strongly that fit holds back samples that the positions leave undecided",
            .fallback = "0.1",
            .min = 1e-8,
            .max = 100,
            .field = field<&stage::ResampleOpd::damping>}},
      .precedes = {"zpd", "fft"},
      .at_most_once = true,
      .make = make_resample_opd};
}

}  // namespace centerburst
