// A sample is a spike if it lies more than `threshold` standard deviations from the mean of its 32
// neighbours. It is replaced by what those predict for it.

#include <fmt/core.h>

#include <Eigen/LU>
#include <limits>

#include "stages/reference_pixel.hpp"
#include "stages/zpd.hpp"

namespace centerburst {
namespace {

op::RepairSpikes read_rule(const Options& options, const Signal& signal,
                           const StageContext& context) {
  // With uneven steps the range counts other samples than these. `zpd` refuses one that is too
  // long.
  const auto range = configured_zpd_range(context);
  const IndexRange zpd = range && !signal.paths ? *range : IndexRange{0, -1};
  return {options.get<double>("threshold"), options.get<Index>("guard"), zpd.first, zpd.last};
}

class Despike final : public PixelStage {
 public:
  Despike(const Options& options, const Signal& signal, const StageContext& context)
      : samples_(signal.length), repair_(read_rule(options, signal, context)) {
    if (samples_ < span) {
      options.reject(
          fmt::format("needs {} samples, and there are {}. Remove it, or check input.opd_axis.",
                      span, samples_));
    }
  }

  void apply(ReferencePixel& pixel) const override {
    if (!pixel.is_usable()) return;
    const Eigen::ArrayXd x = pixel.x;
    const Eigen::ArrayXd steps = (x.tail(samples_ - 1) - x.head(samples_ - 1)).abs();
    const Eigen::ArrayXd swings = steps.head(samples_ - 3).min(steps.tail(samples_ - 3));
    std::optional<Index> burst = find_burst(swings);
    if (repair_.last_zpd >= 0 && !(burst && is_near_range(*burst))) burst = sharpest_in_range(x);
    // Among equal neighbours, one count more is no spike.
    const double quantum =
        std::max((steps > 0).select(steps, std::numeric_limits<double>::infinity()).minCoeff(),
                 op::RepairSpikes::least_quantum_share * swings.maxCoeff());

    for (Index i = 0; i < samples_; ++i) {
      if (burst && std::abs(i - *burst) <= repair_.guard) continue;
      const Index first = std::clamp<Index>(i - reach, 0, samples_ - span);
      Neighbours y = x.segment<span>(first);
      y[i - first] = 0;
      const double mean = y.sum() / (span - 1);
      y -= mean;
      y[i - first] = 0;
      const double deviation = std::max(std::sqrt(y.square().sum() / (span - 2)), quantum);
      // The last factor keeps whole counts off the very threshold, where rounding would decide.
      if (std::abs(x[i] - mean) <= repair_.threshold * deviation * (1 + 1e-6)) continue;
      pixel.x(i, 0) = mean + predict(y, i - first);
      pixel.flags |= flag::spike_repaired;
    }
  }

  void lower(std::vector<Op>& ops) const override { ops.emplace_back(repair_); }

  [[nodiscard]] Index reference_bytes() const override { return 4 * samples_ * size_of<double>; }

 private:
  static constexpr int reach = op::Neighbourhood::reach;
  static constexpr int span = 2 * reach + 1;
  using Neighbours = Eigen::Array<double, span, 1>;

  /// A spike makes two large steps, one after the other. A centre burst goes on swinging, so it is
  /// where the smaller of two steps with one between them is largest, if that stands out.
  static std::optional<Index> find_burst(const Eigen::ArrayXd& swings) {
    if (op::RepairSpikes::tie_share * swings.maxCoeff() <= 4 * swings.mean()) return std::nullopt;
    return first_of_largest(swings) + 1;
  }

  static Index first_of_largest(const Eigen::ArrayXd& values) {
    const double least = op::RepairSpikes::tie_share * values.maxCoeff();
    return std::find_if(values.begin(), values.end(),
                        [&](double value) { return value >= least; }) -
           values.begin();
  }

  [[nodiscard]] bool is_near_range(Index i) const {
    return std::abs(i - std::clamp(i, repair_.first_zpd, repair_.last_zpd)) <= repair_.guard;
  }

  /// The burst of a band that fills the whole range is one sample wide, like a spike.
  [[nodiscard]] Index sharpest_in_range(const Eigen::ArrayXd& x) const {
    Eigen::ArrayXd sharpness(repair_.last_zpd - repair_.first_zpd + 1);
    for (Index i = repair_.first_zpd; i <= repair_.last_zpd; ++i)
      sharpness[i - repair_.first_zpd] =
          std::abs(2 * x[i] - x[std::max<Index>(i - 1, 0)] - x[std::min(i + 1, samples_ - 1)]);
    return repair_.first_zpd + first_of_largest(sharpness);
  }

  /// Fits y[j] = a (y[j-1] + y[j+1]) + b (y[j-2] + y[j+2]), which any two tones obey, around `gap`.
  static double predict(const Neighbours& y, Index gap) {
    if (gap < 2 || gap >= span - 2) return 0;
    const auto sums = [&](Index j) {
      return Eigen::Vector2d(y[j - 1] + y[j + 1], y[j - 2] + y[j + 2]);
    };
    Eigen::Matrix2d normal = Eigen::Matrix2d::Zero();
    Eigen::Vector2d right = Eigen::Vector2d::Zero();
    for (Index j = 2; j < span - 2; ++j) {
      if (std::abs(j - gap) <= 2) continue;
      normal += sums(j) * sums(j).transpose();
      right += sums(j) * y[j];
    }
    if (normal.trace() == 0) return 0;
    normal.diagonal().array() += 1e-4 * normal.trace();
    return sums(gap).dot(normal.inverse() * right);
  }

  Index samples_;
  op::RepairSpikes repair_;
};

}  // namespace

template <>
StageType describe_stage<stage::Despike>() {
  return {
      .name = "despike",
      .summary = "Repairs isolated spikes, and leaves the centre burst alone",
      .options =
          {{.name = "threshold",
            .type = OptionType::real,
            .help =
                "how far a spike stands out from its 32 neighbours, in their standard deviations",
            .fallback = "8",
            .min = 3,
            .field = field<&stage::Despike::threshold>},
           {.name = "guard",
            .type = OptionType::integer,
            .help = "samples on each side of the centre burst that are never changed",
            .fallback = "32",
            .min = 0,
            .field = field<&stage::Despike::guard>,
            .counts_samples = true}},
      .precedes = {"resample_opd", "zpd", "fft"},
      .needs_real_samples = true,
      .make = make_stage<Despike>};
}

}  // namespace centerburst
