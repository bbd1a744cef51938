#include "kernels/cuda/device_program.hpp"

#include <algorithm>

#include "kernels/fit_basis.hpp"

namespace centerburst::cuda {
namespace {

/// Every ZPD of the fused kernel's 8192 samples, 256 MB. Of a table, only the rows in use occupy
/// the cache.
constexpr Index max_table_weights = Index{8192} * 8192;

bool front_reads(SampleType type) {
  return type == SampleType::uint16 || type == SampleType::int16 || type == SampleType::float32;
}

HeadStep to_step(const Chain::HeadOp& op) {
  HeadStep step{};
  if (const auto* fit = std::get_if<op::SubtractFit>(&op)) {
    step.kind = HeadStep::Kind::subtract_fit;
    step.fit = *fit;
  } else if (const auto* find = std::get_if<op::FindZpd>(&op)) {
    step.kind = HeadStep::Kind::find_zpd;
    step.find = *find;
  } else {
    step.kind = HeadStep::Kind::window;
    step.weight = std::get<WeightStep>(op);
  }
  return step;
}

}  // namespace

DeviceProgram::DeviceProgram(const Program& program, Path path) : program_(program) {
  const Chain chain(program);
  if (!chain.head.empty() || !chain.has_transform() || !front_reads(program.sample_type)) {
    head_ = prepare_head(chain);
  }
  if (!chain.has_transform()) return;
  if (path == Path::fastest) {
    fused_ = FusedPath::make(head_ ? SampleType::float32 : program.sample_type,
                             static_cast<int>(program.samples),
                             static_cast<int>(chain.transform.length));
  }
  front_ = {.after_head = head_.has_value(),
            .remove_mean = chain.remove_mean && !head_,
            .find = chain.zpd_range,
            .saturation_level = saturation_level(program.sample_type),
            .weights = prepare_weights(chain),
            .has_phase = chain.finish == Finish::projection,
            .length = static_cast<int>(chain.transform.length),
            .scale = static_cast<float>(chain.transform.scale)};
  back_ = {chain.finish, static_cast<int>(chain.bins.first), static_cast<int>(chain.bins.count)};
}

Head DeviceProgram::prepare_head(const Chain& chain) {
  std::vector<HeadStep> steps;
  std::ranges::transform(chain.head, std::back_inserter(steps), to_step);
  // The head rounds to float32, which must wait until the pedestal is gone.
  if (chain.remove_mean) steps.push_back(to_step(op::SubtractFit{0}));
  if (chain.find_zpd) steps.push_back(to_step(*chain.find_zpd));
  head_steps_ = upload<HeadStep>(steps);
  const int order = std::max(chain.head_fit_order, chain.remove_mean ? 0 : -1);
  basis_ = upload<double>(fit_basis(program_.samples, order));
  return {head_steps_.get(), static_cast<int>(steps.size()), basis_.get(),
          static_cast<int>(chain.zpd_range.first), saturation_level(program_.sample_type)};
}

Weights DeviceProgram::prepare_weights(const Chain& chain) {
  const Index zpd_count = chain.zpd_range.last - chain.zpd_range.first + 1;
  const Index pitch = fused_ ? fused_->weights_read() : round_up(program_.samples, 32);
  weight_steps_ = upload<WeightStep>(chain.weights);
  if (zpd_count * pitch <= max_table_weights) {
    main_weights_ = allocate_device<float>(zpd_count * pitch);
    phase_weights_ = allocate_device<float>(zpd_count * (2 * chain.phase_reach + 1));
  }
  const Weights weights{.steps = weight_steps_.get(),
                        .step_count = static_cast<int>(chain.weights.size()),
                        .first_zpd = static_cast<int>(chain.zpd_range.first),
                        .main = main_weights_.get(),
                        .pitch = static_cast<int>(pitch),
                        .phase = phase_weights_.get(),
                        .phase_reach = static_cast<int>(chain.phase_reach)};
  if (main_weights_) {
    launch_fill_weights(weights, static_cast<int>(program_.samples), static_cast<int>(zpd_count),
                        nullptr);
    check(cudaStreamSynchronize(nullptr), "compute the windows");
  }
  return weights;
}

}  // namespace centerburst::cuda
