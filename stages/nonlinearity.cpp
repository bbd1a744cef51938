// x <- a1 x + a2 x^2 + ...

#include <fmt/core.h>

#include "core/limits.hpp"
#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

class Nonlinearity final : public PixelStage {
 public:
  Nonlinearity(const Options& options, const Signal& signal)
      : samples_(signal.length),
        coefficients_(options.get<std::vector<double>>("coefficients")),
        tables_(coefficients_) {
    if (std::ssize(coefficients_) > limits::fit_order) {
      options.reject("coefficients", fmt::format("has {} numbers, and the limit is {}.",
                                                 coefficients_.size(), limits::fit_order));
    }
  }

  void apply(ReferencePixel& pixel) const override {
    Values power = pixel.x;
    Values sum = 0 * pixel.x;
    for (const double coefficient : coefficients_) {
      if (coefficient != 0) sum += coefficient * power;
      power *= pixel.x;
    }
    pixel.replace_samples(sum);
  }

  void lower(std::vector<Op>& ops) const override { ops.emplace_back(op::Polynomial(tables_)); }

  [[nodiscard]] Index reference_bytes() const override { return 2 * samples_ * size_of<double>; }

 private:
  Index samples_;
  std::vector<double> coefficients_;
  op::Polynomial::Tables tables_;
};

}  // namespace

template <>
StageType describe_stage<stage::Nonlinearity>() {
  return {.name = "nonlinearity",
          .summary = "Undoes a detector's curved response with a polynomial",
          .options = {{.name = "coefficients",
                       .type = OptionType::reals,
                       .help = "a1, a2, ... of a1 x + a2 x^2 + ...",
                       .field = field<&stage::Nonlinearity::coefficients>}},
          .precedes = {"phase_correction", "fft"},
          .acts_on_readings = true,
          .needs_real_samples = true,
          .make = make_stage<Nonlinearity>};
}

}  // namespace centerburst
