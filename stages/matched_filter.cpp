// y[lag] = sum of x[n + lag] w[n] conj(r[n]) / sum of w[n] |r[n]|^2

#include "stages/matched_filter.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "stages/windows.hpp"

namespace centerburst {
namespace {

/// w r / sum of w |r|^2. The window spans the pulse, and not the zeros that may lie around it.
Values weigh_reference(const Options& options, std::span<const double> numbers, Index parts) {
  const Values reference =
      Eigen::Map<const Values>(numbers.data(), parts, std::ssize(numbers) / parts).transpose();
  const Eigen::ArrayXd power = reference.square().rowwise().sum();
  Index first = 0;
  Index last = power.size() - 1;
  while (first < last && power[first] == 0) ++first;
  while (first < last && power[last] == 0) --last;
  const Eigen::ArrayXd twice_from_middle = Eigen::ArrayXd::NullaryExpr(
      power.size(), [&](Eigen::Index n) { return static_cast<double>(2 * n - first - last); });
  const Eigen::ArrayXd window =
      evaluate_window({read_window_shape(options)}, twice_from_middle, last - first);
  return reference.colwise() * (window / (window * power).sum());
}

Correlation size_correlation(const Options& options, Index reference, Index samples) {
  if (options.get<std::string>("mode") == "linear") {
    return Correlation::linear({1, samples}, {1, reference}, {0, 1 - reference},
                               {1, samples + reference - 1});
  }
  if (reference > samples) {
    options.reject("mode", fmt::format("is circular, but the reference has {} samples and the "
                                       "signals only {}. Make it linear.",
                                       reference, samples));
  }
  return {{1, samples}, {1, reference}, {0, 0}, {1, samples}, {1, samples}};
}

struct FilterTables {
  MatchedFilterDesign design;
  /// The conjugate transform of the weighted reference, in float64.
  Eigen::ArrayXcd response;
};

FilterTables make_filter_tables(const Options& options, Index samples, StageContext& context) {
  const Options& source = options.source("reference");
  const ArrayInfo array = context.describe(source);
  const std::string name = fmt::format("{}: {}, {} ({}),", source.place(), source.name(),
                                       array.title, to_string(array.shape));
  const Index length = volume(array.shape);
  if (length > limits::samples || std::ranges::max(array.shape) != length)
    fail(ErrorKind::input, "{} must be one waveform of at most {} samples.", name, limits::samples);
  const Index period = size_correlation(options, length, samples).period.columns;
  context.reserve(4 * period * size_of<double> + ReferenceDft::complex_bytes(period));
  const std::vector<double> waveform = context.values(source);
  MatchedFilterDesign design(options, waveform, array.format.parts(), samples, name);
  Eigen::ArrayXcd padded = Eigen::ArrayXcd::Zero(period);
  padded.head(length) = as_complex(weigh_reference(options, waveform, array.format.parts()));
  return {std::move(design), ReferenceDft().of_complex(padded).conjugate()};
}

class MatchedFilterStage final : public PixelStage {
 public:
  MatchedFilterStage(const Options& options, Signal& signal, StageContext& context)
      : tables_(context.once([&] { return make_filter_tables(options, signal.length, context); })),
        correlate_(tables_->design.lower()),
        is_complex_(signal.is_complex || correlate_.reference_is_complex) {
    signal.length = correlate_.sizes.lags.columns;
    signal.first_lag = correlate_.sizes.first_lag.columns;
    signal.is_complex = is_complex_;
    signal.quantity = "matched filter's output";
    signal.units.clear();
  }

  void apply(ReferencePixel& pixel) const override {
    const Correlation& sizes = correlate_.sizes;
    const Index period = sizes.period.columns;
    const double bound = std::max(pixel.x.matrix().norm(), 1e5 * pixel.rounding) *
                         std::sqrt(tables_->response.abs2().maxCoeff());
    Eigen::ArrayXcd y = Eigen::ArrayXcd::Zero(period);
    y.head(pixel.x.rows()) = as_complex(pixel.x);
    ReferenceDft& dft = pixel.context->dft;
    for (Index pass = 1; pass < pixel.context->passes; ++pass) dft.of_complex(dft.of_complex(y));
    // The inverse transform is the forward one between two conjugations.
    y = dft.of_complex((dft.of_complex(y) * tables_->response).conjugate()).conjugate() /
        static_cast<double>(period);
    std::rotate(y.begin(), y.end() + sizes.first_lag.columns, y.end());
    pixel.x = from_complex(y.head(sizes.lags.columns)).leftCols(is_complex_ ? 2 : 1);
    // Rounding scales with all that went in, not with the part that the filter passes.
    pixel.sensitivity.setConstant(pixel.x.rows(), bound);
    pixel.nan_distance.setConstant(pixel.x.rows(), std::numeric_limits<double>::infinity());
  }

  void lower(std::vector<Op>& ops) const override { ops.emplace_back(correlate_); }

  [[nodiscard]] Index reference_bytes() const override {
    const Index period = tables_->response.size();
    return 12 * period * size_of<double> + ReferenceDft::complex_bytes(period);
  }

 private:
  std::shared_ptr<const FilterTables> tables_;
  op::Correlate correlate_;
  bool is_complex_;
};

}  // namespace

MatchedFilterDesign::MatchedFilterDesign(const Options& options, std::span<const double> waveform,
                                         Index parts, Index samples, const std::string& name)
    : sizes_(size_correlation(options, std::ssize(waveform) / parts, samples)),
      weighted_(op::Correlate::weigh_reference(waveform, parts, read_window_shape(options))),
      is_complex_(parts == 2) {
  // The op's window may leave rounding where the formula has 0, so both are asked.
  const auto weights = Eigen::ArrayXf::Map(weighted_.data(), std::ssize(weighted_));
  if (!weigh_reference(options, waveform, parts).allFinite() || !weights.allFinite() ||
      (weights == 0).all())
    fail(ErrorKind::input, "{} must be finite, and not all 0 under the window.", name);
}

template <>
StageType describe_stage<stage::MatchedFilter>() {
  OptionSpec window = window_option(field<&stage::MatchedFilter::window>);
  window.help = "over the reference, to lower the side lobes";
  window.fallback = "boxcar";
  return {.name = "matched_filter",
          .summary =
              "Correlates each signal with a reference waveform, which compresses a pulse. "
              "It ends a chain, in place of fft",
          .options = {source_option("reference", "the waveform, real or complex",
                                    field<&stage::MatchedFilter::reference>),
                      {.name = "mode",
                       .type = OptionType::choice,
                       .help = "whether lags run past the signal's ends or wrap round them",
                       .fallback = "linear",
                       .choices = {"linear", "circular"},
                       .field = field<&stage::MatchedFilter::mode>},
                      window},
          .replaces = {"fft"},
          .at_most_once = true,
          .ends_chain = true,
          .make = make_stage<MatchedFilterStage>};
}

}  // namespace centerburst
