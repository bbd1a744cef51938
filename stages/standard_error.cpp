// The standard error of the mean of n sweeps is s sqrt(1 / n), s being their standard deviation.
// The uncertainty is s sqrt(1 / n + h q^2 + c (1 - q)^2), where q is the scene's quotient to its
// background or views, and h and c are their variances over that of a sweep.

#include "stages/standard_error.hpp"

#include <map>
#include <numbers>

#include "stages/blackbody.hpp"
#include "stages/sweeps.hpp"
#include "stages/temperature.hpp"

namespace centerburst {
namespace {

class StandardError final : public Stage {
  using Sources = op::StandardError::Sources;

 public:
  StandardError(const op::SweepChoice& choice, const Signal& input, StageContext& context)
      : input_(input), op_{choice} {
    if (Temperature::is_wanted(context)) op_.planck = temperature_.emplace(input).op();
    context.reserve(5 * input.length * size_of<double>);
    // Each mean of a direction has views of its own.
    if (context.product() != Product::uncertainty || input.is_co_added) return;
    if (const Options* calibration = context.find_stage("calibration")) {
      op_.sources = Sources::of_radiance;
      tables_.emplace(hot_.emplace(*calibration, "hot", context),
                      cold_.emplace(*calibration, "cold", context), input);
      op_.span = tables_->span;
      op_.base = tables_->base;
    } else if (const Options* ratio = context.find_stage("ratio")) {
      op_.sources = ratio->get<std::string>("result") == "absorbance" ? Sources::of_absorbance
                                                                      : Sources::of_transmittance;
    }
    if (op_.sources == Sources::none) return;
    context.survey_tasks().measures_noise = op_.choice.verdicts.is_used = true;
  }

  [[nodiscard]] ReferencePixel evaluate(const Shape& position,
                                        const Upstream& upstream) const override {
    const SweepVerdict& verdict = upstream.context->verdict(0);
    PixelMean all;
    std::map<Index, PixelMean> groups;
    ReferencePixel pixel = take_chosen_sweeps(op_.choice, input_, position, 0, 1, upstream,
                                              [&](Index number, const ReferencePixel& sweep) {
                                                all.add(sweep);
                                                if (op_.sources != Sources::none)
                                                  groups[number % verdict.groups].add(sweep);
                                              });
    all.store_mean(pixel);
    const Eigen::ArrayXd mean = pixel.x;
    const auto count = static_cast<double>(all.count());

    Eigen::ArrayXd scatter = (all.squared_deviations() / (count - 1)).sqrt();
    Eigen::ArrayXd variance = Eigen::ArrayXd::Constant(mean.size(), 1 / count);
    // With one sweep in each group, their scatter has the sources' noise in it already.
    if (!groups.empty() && std::ssize(groups) < all.count()) {
      scatter.setZero();
      for (const auto& group : groups) scatter += group.second.squared_deviations();
      scatter = (scatter / static_cast<double>(all.count() - std::ssize(groups))).sqrt();
      const auto [q, slope] = quotient(mean);
      variance += verdict.hot_variance * q.square() + verdict.cold_variance * (1 - q).square();
      pixel.sensitivity *=
          (count * variance).sqrt() +
          scatter * slope * std::sqrt(verdict.hot_variance + verdict.cold_variance);
    }
    pixel.x = scatter * variance.sqrt();
    if (temperature_) {
      pixel.nan_distance = pixel.nan_distance.min(mean.abs() / pixel.sensitivity);
      pixel.sensitivity *= temperature_->slope(mean) * (1 + pixel.x / mean);
      pixel.x *= temperature_->slope(mean);
    }
    pixel.void_overflow();
    return pixel;
  }

  void lower(std::vector<Op>& ops) const override { ops.emplace_back(op_); }

  [[nodiscard]] Index reference_bytes() const override {
    return 30 * input_.length * size_of<double>;
  }

 private:
  /// q, and how fast it changes with the mean.
  [[nodiscard]] std::pair<Eigen::ArrayXd, Eigen::ArrayXd> quotient(
      const Eigen::ArrayXd& mean) const {
    if (op_.sources == Sources::of_transmittance) return {mean, Eigen::ArrayXd::Ones(mean.size())};
    if (op_.sources == Sources::of_absorbance) {
      const Eigen::ArrayXd transmittance = (-std::numbers::ln10 * mean).exp();
      return {transmittance, std::numbers::ln10 * transmittance};
    }
    const Eigen::ArrayXd base = reference_on_axis(cold_.value(), input_);
    const Eigen::ArrayXd span = reference_on_axis(hot_.value(), input_) - base;
    const Eigen::ArrayXd slope = (span.abs() > op::StandardError::least_span).select(1 / span, 0);
    return {(mean - base) * slope, slope.abs()};
  }

  Signal input_;
  op::StandardError op_;
  std::optional<Blackbody> hot_;
  std::optional<Blackbody> cold_;
  std::optional<BlackbodyTables> tables_;
  std::optional<Temperature> temperature_;
};

}  // namespace

std::unique_ptr<Stage> make_standard_error(const op::SweepChoice& choice, const Signal& input,
                                           StageContext& context) {
  return std::make_unique<StandardError>(choice, input, context);
}

}  // namespace centerburst
