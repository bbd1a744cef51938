// Samples at even times are read at the instants when the mirror reached each even step. A low-pass
// filter does that, so that all samples count and their noise does not fold into the spectrum.

#include "stages/resample_in_time.hpp"

#include <cmath>
#include <numbers>

#include "stages/reference_pixel.hpp"
#include "stages/warnings.hpp"

namespace centerburst {
namespace {

/// In cycles a sample. It lies a tenth above the spectrum's end where a mirror was fastest, which
/// keeps the filter flat up to nearly there.
double cutoff_for(const Signal& signal, const Options& instrument) {
  const Paths& paths = *signal.paths;
  const double cycles_per_step =
      0.5 * static_cast<double>(1 + instrument.get<Index>("folding_order")) +
      std::abs(instrument.find<double>("band_centre").value_or(0)) * paths.step_cm;
  return std::min(1.1 * cycles_per_step / paths.shortest_step, 0.5);
}

class ResampleInTime final : public PixelStage {
 public:
  ResampleInTime(const Signal& signal, TableSlot path_numbers, StageContext& context)
      : paths_(signal.paths),
        path_numbers_(path_numbers),
        samples_(signal.length),
        cutoff_(cutoff_for(signal, context.instrument())),
        reach_(static_cast<Index>(std::ceil(cycles_to_each_side / cutoff_))),
        filter_(context.once([&] {
          context.reserve(4 * reach_ * size_of<float>);
          return op::ReadAtInstants::Filter(cutoff_, static_cast<int>(reach_));
        })) {}

  void apply(ReferencePixel& pixel) const override {
    const Index taps = 2 * reach_;
    const double turn = 2 * std::numbers::pi * cutoff_;
    const Eigen::ArrayXd offsets = Eigen::ArrayXd::LinSpaced(taps, static_cast<double>(1 - reach_),
                                                             static_cast<double>(reach_));
    const Eigen::ArrayXd sines = (turn * offsets).sin() / std::numbers::pi;
    const Eigen::ArrayXd cosines = (turn * offsets).cos() / std::numbers::pi;
    Values padded(samples_ + taps, pixel.x.cols());
    padded << pixel.x.topRows(1).replicate(reach_ - 1, 1), pixel.x,
        pixel.x.bottomRows(1).replicate(reach_ + 1, 1);

    const Instant* instants = &paths_->instants[pixel.path_number(path_numbers_) * paths_->samples];
    Values result(paths_->samples, pixel.x.cols());
    Eigen::ArrayXd weights(taps);
    for (Index j = 0; j < result.rows(); ++j) {
      const Index sample = instants[j].sample;
      const double fraction = instants[j].fraction;
      const auto distances = offsets - fraction;
      weights = (sines * std::cos(turn * fraction) - cosines * std::sin(turn * fraction)) /
                distances *
                (1 - (distances / static_cast<double>(reach_)).square()).square().square();
      if (fraction == std::round(fraction))
        weights[reach_ - 1 + static_cast<Index>(fraction)] = 2 * cutoff_;
      for (Index part = 0; part < result.cols(); ++part) {
        const double level = pixel.x(sample, part);
        result(j, part) =
            level + (weights * (padded.col(part).segment(sample, taps) - level)).sum();
      }
    }
    if (const Index kept = instants[result.rows() - 1].sample + 1;
        kept < samples_ && pixel.is_usable()) {
      const auto span = [](const auto& part) {
        return (part.colwise().maxCoeff() - part.colwise().minCoeff()).eval();
      };
      if ((span(pixel.x.bottomRows(samples_ - kept)) >
           double{op::ReadAtInstants::cut_burst_ratio} * span(pixel.x.topRows(kept)))
              .any())
        pixel.flags |= flag::zpd_at_edge;
    }
    pixel.note_resampling();
    pixel.x.setZero(result.rows(), result.cols());
    pixel.replace_samples(result);
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(op::ReadAtInstants{paths_->instants,
                                        {{path_numbers_}},
                                        filter_->weights,
                                        filter_->taps,
                                        filter_->weight_steps,
                                        static_cast<int>(samples_),
                                        static_cast<int>(paths_->samples)});
  }

  [[nodiscard]] Index reference_bytes() const override {
    return (2 * samples_ + 4 * paths_->samples + 12 * reach_) * size_of<double>;
  }

  [[nodiscard]] std::optional<std::string> warning(Index /*zpd*/) const override {
    return as_one_warning(paths_->warnings);
  }

 private:
  /// Of the sinc. That is 16 even steps.
  static constexpr double cycles_to_each_side = 8.8;

  std::shared_ptr<const Paths> paths_;
  TableSlot path_numbers_;
  Index samples_;
  double cutoff_;
  Index reach_;
  std::shared_ptr<const op::ReadAtInstants::Filter> filter_;
};

}  // namespace

std::unique_ptr<Stage> make_resample_in_time(const Signal& signal, TableSlot path_numbers,
                                             StageContext& context) {
  return std::make_unique<ResampleInTime>(signal, path_numbers, context);
}

}  // namespace centerburst
