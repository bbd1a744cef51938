// The mean of the interferograms of each direction, each moved back by its shift.

#include <numbers>

#include "stages/sweeps.hpp"

namespace centerburst {
namespace {

class CoAdd final : public Stage {
 public:
  CoAdd(Signal& signal, StageContext& context, Index directions, bool aligns)
      : input_(signal),
        folding_order_(context.instrument().get<Index>("folding_order")),
        op_{static_cast<int>(directions),
            static_cast<int>(signal.length),
            {rejects_outliers(context), {true}}} {
    Gather sweeps(signal.pixels);
    if (signal.sweep_axis)
      sweeps.axes[*signal.sweep_axis] = {.step = ceil_div(signal.sweeps(), directions),
                                         .count = signal.sweeps(),
                                         .turns = directions};
    if (signal.sweeps() > directions) {
      survey::Tasks& tasks = context.survey_tasks();
      tasks.co_adds = tasks.finds_outliers = true;
      tasks.finds_shifts = aligns;
      tasks.rejects_outliers = op_.choice.rejects;
      signal.is_co_added = true;
    }
    signal.apply(sweeps);
  }

  [[nodiscard]] ReferencePixel evaluate(const Shape& position,
                                        const Upstream& upstream) const override {
    PixelMean mean;
    Index dead = 0;
    ReferencePixel pixel = take_chosen_sweeps(
        op_.choice, input_, position, input_.sweep_axis ? position[*input_.sweep_axis] : 0,
        op_.directions, upstream, [&](Index number, ReferencePixel& sweep) {
          const SweepVerdict& verdict = upstream.context->verdict(number);
          if (verdict.shift != 0) sweep.x = moved_back(sweep.x, verdict.shift);
          if (verdict.is_astray && !verdict.is_outlier) sweep.flags |= flag::not_real;
          dead += (sweep.flags & flag::constant) != 0 ? 1 : 0;
          mean.add(sweep);
        });
    mean.store_mean(pixel);
    if (dead > 0 && dead < mean.count())
      pixel.flags = (pixel.flags & ~flag::constant) | flag::partial_block;
    if (!pixel.is_usable()) pixel.x.setZero();
    return pixel;
  }

  void lower(std::vector<Op>& ops) const override { ops.emplace_back(op_); }

  [[nodiscard]] Index reference_bytes() const override {
    return 10 * input_.length * size_of<double>;
  }

 private:
  /// x(i + shift). Between samples, that is a windowed sinc for the band that holds the light.
  [[nodiscard]] Values moved_back(const Values& x, double shift) const {
    const auto whole = static_cast<Index>(std::floor(shift));
    const auto from = [&](Index offset) -> Values {
      return Values::NullaryExpr(x.rows(), x.cols(), [&](Index i, Index part) {
        return x(std::clamp<Index>(i + offset, 0, x.rows() - 1), part);
      });
    };
    if (static_cast<double>(whole) == shift) return from(whole);
    constexpr Index reach = SweepVerdict::tap_reach;
    const Values level = x.row(0).replicate(x.rows(), 1);
    Values sum = level;
    for (Index offset = whole + 1 - reach; offset <= whole + reach; ++offset) {
      const double t = shift - static_cast<double>(offset);
      const auto low_pass = [&](Index order) {
        return std::sin(std::numbers::pi * static_cast<double>(order) * t) / (std::numbers::pi * t);
      };
      const double window = std::exp(10 * (std::sqrt(1 - t * t / (reach * reach)) - 1));
      sum += window * (low_pass(folding_order_ + 1) - low_pass(folding_order_)) *
             (from(offset) - level);
    }
    return sum;
  }

  Signal input_;
  Index folding_order_;
  op::CoAdd op_;
};

std::unique_ptr<Stage> make_listed_co_add(const Options& options, Signal& signal,
                                          StageContext& context) {
  if (!signal.sweep_axis) options.reject("needs input.sweep_axis. Add that, or remove it.");
  const Index directions = signal.directions.value_or(1);
  if (signal.sweeps() <= directions) return nullptr;
  return make_co_add(signal, context, directions, true);
}

}  // namespace

std::unique_ptr<Stage> make_co_add(Signal& signal, StageContext& context, Index directions,
                                   bool aligns) {
  return std::make_unique<CoAdd>(signal, context, directions, aligns);
}

template <>
StageType describe_stage<stage::CoAdd>() {
  return {.name = "co_add",
          .summary =
              "Aligns the sweeps of each direction and averages their interferograms, which suits "
              "weak ones",
          .options = {reject_outliers_option(field<&stage::CoAdd::reject_outliers>)},
          .precedes = {"zpd", "phase_correction", "fft", "matched_filter"},
          .at_most_once = true,
          .make = make_listed_co_add};
}

}  // namespace centerburst
