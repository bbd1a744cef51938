#include "kernels/cuda/device_transform.hpp"

#include <cmath>

namespace centerburst::cuda {
namespace {

/// Every ZPD of 8192 samples, 256 MB. Of a table, only the rows in use occupy
/// the cache.
constexpr Index max_table_weights = Index{fused::max_tabled_length} * fused::max_tabled_length;

/// The lowest float that is not below `level`.
float round_upwards(double level) {
  const auto nearest = static_cast<float>(level > FLT_MAX ? INFINITY : level);
  return nearest < level ? std::nextafter(nearest, INFINITY) : nearest;
}

}  // namespace

DeviceTransform::DeviceTransform(const TransformKernel& transform, SampleType type,
                                 const std::optional<FusedShape>& shape) {
  if (shape) fused_.emplace(transform, type, *shape);
  before_ = {
      .flag_rule = fused_ && fused_->runs_prologue() ? FlagRule::kept : transform.load.flag_rule,
      .remove_mean = transform.remove_mean,
      .finds_zpd = transform.finds_zpd,
      .find = transform.find_zpd,
      .saturated_low = -round_upwards(-transform.load.saturation.low),
      .saturated_high = round_upwards(transform.load.saturation.high),
      .weights = prepare_weights(transform),
      .slips = {},
      .length = static_cast<int>(transform.length),
      .scale = static_cast<float>(transform.scale)};
  after_ = {transform.bin_value, static_cast<int>(transform.bins.first),
            static_cast<int>(transform.bins.count), static_cast<int>(transform.phase_stride)};
}

Weights DeviceTransform::prepare_weights(const TransformKernel& transform) {
  const Index zpd_count = transform.find_zpd.last - transform.find_zpd.first + 1;
  const Index pitch = fused_ ? fused_->weights_read() : round_up(transform.samples, 32);
  formulas_ = upload<op::WeightFormula<float>>(
      std::vector<op::WeightFormula<float>>(transform.weights.begin(), transform.weights.end()));
  if (pitch > 0 && zpd_count * pitch <= max_table_weights) {
    main_weights_ = allocate_device<float>(zpd_count * pitch);
    phase_weights_ = allocate_device<float>(zpd_count * (2 * transform.phase_reach + 1));
  }
  const Weights weights{.formulas = formulas_.get(),
                        .formula_count = static_cast<int>(transform.weights.size()),
                        .first_zpd = static_cast<int>(transform.find_zpd.first),
                        .main = main_weights_.get(),
                        .pitch = static_cast<int>(pitch),
                        .phase = phase_weights_.get(),
                        .phase_reach = static_cast<int>(transform.phase_reach)};
  if (main_weights_) {
    const auto ops = upload<op::Weigh>(transform.weights);
    launch_fill_weights(weights, ops.get(), static_cast<int>(transform.samples),
                        static_cast<int>(zpd_count), nullptr);
    check(cudaStreamSynchronize(nullptr), "compute the windows");
  }
  return weights;
}

}  // namespace centerburst::cuda
