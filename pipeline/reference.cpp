#include "pipeline/reference.hpp"

#include <fmt/core.h>

#include <limits>

#include "centerburst/flags.hpp"
#include "core/stopwatch.hpp"
#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Eigen::ArrayXd load_samples(const Program& program, const Batch& batch, Index pixel) {
  const Index column = pixel % batch.interleave;
  return visit_type(program.sample_type, [&]<class T>(T) {
    const T* first =
        static_cast<const T*>(batch.samples) + (pixel - column) * program.samples + column;
    Eigen::ArrayXd x(program.samples);
    for (Index i = 0; i < program.samples; ++i)
      x[i] = static_cast<double>(first[i * batch.interleave]);
    return x;
  });
}

void evaluate(const Plan& plan, ReferencePixel& pixel) {
  if (!(pixel.x.abs() <= std::numeric_limits<float>::max()).all()) {
    pixel.flags = flag::not_finite;
  } else {
    if ((pixel.x == pixel.x[0]).all()) pixel.flags |= flag::constant;
    if (pixel.x.maxCoeff() >= saturation_level(plan.program().sample_type))
      pixel.flags |= flag::saturated;
  }
  if ((pixel.flags & flag::unusable) != 0) pixel.x.setZero();
  for (const auto& stage : plan.stages()) stage->apply(pixel);
  if ((pixel.flags & flag::not_finite) != 0) {
    pixel.x.setConstant(std::numeric_limits<double>::quiet_NaN());
    pixel.imaginary.setConstant(std::numeric_limits<double>::quiet_NaN());
  }
}

/// A pixel's output as one column for each bin, with a second row if the bins are complex.
Eigen::Map<Eigen::ArrayXXf> output_of(const Plan& plan, const Batch& batch, Index pixel) {
  return {batch.spectra + pixel * plan.program().output_floats, plan.output().is_complex ? 2 : 1,
          plan.output().length};
}

class ReferenceRunner final : public Runner {
 public:
  explicit ReferenceRunner(const Plan& plan) : plan_(plan) {}

  RunnerSeconds run(const Batch& batch) override {
    const Stopwatch watch;
    for (Index number = 0; number < batch.pixels; ++number) {
      ReferencePixel pixel{.x = load_samples(plan_.program(), batch, number),
                           .passes = plan_.program().passes,
                           .dft = dft_};
      evaluate(plan_, pixel);
      auto output = output_of(plan_, batch, number);
      output.row(0) = pixel.x.cast<float>();
      if (output.rows() == 2) output.row(1) = pixel.imaginary.cast<float>();
      batch.zpd[number] = static_cast<std::int32_t>(pixel.zpd);
      batch.flags[number] = pixel.flags;
    }
    return {.compute = watch.seconds()};
  }

 private:
  const Plan& plan_;
  ReferenceDft dft_;
};

class ReferenceBackend final : public Backend {
 public:
  explicit ReferenceBackend(const Plan& plan) : plan_(plan) {}

  [[nodiscard]] std::string description() const override { return "Eigen, float64"; }

  [[nodiscard]] std::unique_ptr<Runner> make_runner(Index /*max_pixels*/) const override {
    return std::make_unique<ReferenceRunner>(plan_);
  }

 private:
  const Plan& plan_;
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend(const Plan& plan) {
  return std::make_unique<ReferenceBackend>(plan);
}

Judge::Judge(const Plan& plan) : plan_(plan), dft_(std::make_unique<ReferenceDft>()) {}
Judge::~Judge() = default;

Deviation Judge::measure(const Batch& batch, Index pixel) {
  ReferencePixel truth{.x = load_samples(plan_.program(), batch, pixel),
                       .dft = *dft_,
                       .proposed_zpd = batch.zpd[pixel]};
  evaluate(plan_, truth);
  if (truth.zpd != batch.zpd[pixel]) {
    return {infinity,
            fmt::format("has its ZPD at {} and the reference at {}", batch.zpd[pixel], truth.zpd)};
  }
  if (truth.flags != batch.flags[pixel]) {
    return {infinity,
            fmt::format("has the flags {} and the reference {}", batch.flags[pixel], truth.flags)};
  }
  const auto output = output_of(plan_, batch, pixel);
  if ((truth.flags & flag::unusable) != 0) {
    const bool filled =
        (truth.flags & flag::not_finite) != 0 ? output.isNaN().all() : (output == 0).all();
    return filled ? Deviation{} : Deviation{infinity, "is flagged but has a spectrum"};
  }
  if (!output.allFinite()) return {infinity, "has values that are not finite in float32"};

  Eigen::ArrayXd squares = (output.row(0).transpose().cast<double>() - truth.x).square();
  if (output.rows() == 2)
    squares += (output.row(1).transpose().cast<double>() - truth.imaginary).square();
  if (truth.undetermined.size() > 0) squares = truth.undetermined.select(0, squares);
  // A pixel that its fit explains entirely leaves only rounding, on which no two programs agree.
  const double norm =
      std::max(truth.transform_norm.value_or(truth.x.matrix().norm()), 1e5 * truth.rounding);
  const double difference = std::sqrt(squares.sum());
  return {.error = difference == 0 ? 0 : difference / norm,
          .undetermined_bins = truth.undetermined.count()};
}

}  // namespace centerburst
