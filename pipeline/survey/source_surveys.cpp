#include "pipeline/survey/source_surveys.hpp"

#include <numeric>

#include "kernels/survey/envelope.hpp"
#include "kernels/survey/shift.hpp"
#include "pipeline/checks/verdicts.hpp"
#include "pipeline/survey/lit_band.hpp"
#include "pipeline/survey/surveyor.hpp"

namespace centerburst {

SourceSurveys::SourceSurveys(const ChainSet& set, const Processor& processor, TableReader read_rows,
                             ThreadPool* pool, const Monitor& monitor)
    : verdicts_(set.arrays.size()) {
  // A few pixels do not repay a trip to the GPU.
  const Processor host(processor.kind() == BackendKind::cuda ? BackendKind::cpu : processor.kind(),
                       processor.run());
  std::vector<SampledView> sampled(set.arrays.size());
  for (Index number = 1; number < std::ssize(set.arrays); ++number) {
    const std::optional<Chain>& chain = set.arrays[number].survey;
    if (!chain) continue;
    Surveyor surveyor(set, number, host, read_rows);
    verdicts_[number].resize(chain->output.sweeps());
    surveyor.survey(*chain->source, verdicts_[number], pool, monitor);
    if (surveyor.work().tasks.is_view) sampled[number] = SampledView(surveyor.work());
  }
  hot_ = mix(set, set.views[static_cast<std::size_t>(ViewRole::hot)], sampled);
  cold_ = mix(set, set.views[static_cast<std::size_t>(ViewRole::cold)], sampled);
  check(set);
  if (!hot_.sweeps().empty()) gather_facts(set);
}

SourceSurveys::SourceSurveys(const ChainSet& set, AllVerdicts verdicts)
    : verdicts_(std::move(verdicts)) {
  check(set);
}

void SourceSurveys::check(const ChainSet& set) {
  for (Index number = 1; number < std::ssize(set.arrays); ++number) {
    if (const std::optional<Chain>& chain = set.arrays[number].survey)
      checks_ += check_verdicts(chain->subject, set.arrays[number].tasks,
                                std::span(verdicts_[number]).first(chain->output.sweeps()));
  }
}

SampledView SourceSurveys::mix(const ChainSet& set, const ViewMix& view,
                               std::vector<SampledView>& sampled) {
  if (view.shares.empty() || sampled[view.shares.front().first].sweeps().empty()) return {};
  SampledView& earlier = sampled[view.shares.front().first];
  if (view.is_averaged) return earlier.noise_of_mean();
  if (view.shares.size() == 1) return earlier;

  const auto [number, share] = view.shares.back();
  SampledView& later = sampled[number];
  const survey::Scan& scan = set.sample.scan;
  const auto sweeps = static_cast<int>(later.sweeps().size());
  for (int sweep = 0; sweep < sweeps && set.arrays.front().tasks.finds_slips; ++sweep) {
    const survey::Shift found = later.align_with(earlier, sweep, scan);
    std::vector<SweepVerdict>& verdicts = verdicts_[number];
    for (Index own = sweep; own < std::ssize(verdicts); own += sweeps) {
      survey::set_shift(verdicts[own], verdicts[own].shift + found.samples, scan.folding_order);
      verdicts[own].is_astray |= found.match.is_astray;
    }
  }
  return earlier.blended_with(later, share);
}

void SourceSurveys::gather_facts(const ChainSet& set) {
  const std::vector<SampledView::Sweep>& hot = hot_.sweeps();
  // A ratio has no cold view.
  const std::vector<SampledView::Sweep> cold =
      cold_.sweeps().empty() ? std::vector<SampledView::Sweep>(1) : cold_.sweeps();
  facts_.resize(std::lcm(hot.size(), cold.size()));
  for (std::size_t sweep = 0; sweep < facts_.size(); ++sweep) {
    const SampledView::Sweep& of_hot = hot[sweep % hot.size()];
    const SampledView::Sweep& of_cold = cold[sweep % cold.size()];
    facts_[sweep] = {.is_outlier = of_hot.is_outlier || of_cold.is_outlier,
                     .knows_hot_shift = of_hot.shift.has_value(),
                     .hot_shift = of_hot.shift.value_or(0),
                     .cold_shift = of_cold.shift.value_or(0),
                     .hot_noise = of_hot.noise,
                     .cold_noise = of_cold.noise};
  }
  views_.hot = hot_.spectra();
  views_.cold = cold_.spectra();
  views_.facts = facts_.data();
  views_.fact_count = static_cast<int>(facts_.size());
  if (!set.arrays.front().tasks.finds_slips) return;
  find_lit_band(set.sample.scan, views_);
  if (views_.cells > 0) locate_cold_view(set);
}

// Only the scene can tell the cold view's slip from the phase of the instrument's emission, and the
// view is restored before there is one. So its windows follow its envelope, which is close enough.
void SourceSurveys::locate_cold_view(const ChainSet& set) {
  using Search = survey::EnvelopeSearch<survey::Alone>;
  std::vector<std::byte> scratch(Search::scratch_bytes(views_.cold));
  std::vector<float> lags(facts_.size());
  for (int sweep = 0; sweep < views_.fact_count; ++sweep) {
    Eigen::ArrayXd hot = hot_.powers(sweep, views_.lit);
    Eigen::ArrayXd cold = cold_.powers(sweep, views_.lit);
    survey::PixelSet left_out;
    for (int pixel = 0; pixel < cold.size(); ++pixel) {
      if (!survey::is_far_above((survey::odd_pixel_ratio * cold >= cold[pixel]).count(),
                                (cold > 0).count()))
        continue;
      left_out.add(pixel);
      hot[pixel] = cold[pixel] = 0;
    }
    const Search::Peak peak =
        Search(set.sample.scan, views_, views_.cold, sweep, scratch.data()).find(left_out);
    facts_[sweep].cold_lag = peak.lag;
    facts_[sweep].is_out_of_reach = peak.is_out_of_reach;

    // The emission itself moves the envelope, by up to a quarter of a fringe, and further where it
    // cancels most of the view.
    const double weakness = std::sqrt(hot.sum() / cold.sum());
    facts_[sweep].cold_weakness = weakness;
    if (std::abs(peak.lag) > std::max(2 * views_.fine_step, 1.0) * std::max(weakness / 3, 1.0))
      lags[sweep] = static_cast<float>(peak.lag);
  }
  for (const auto& [number, share] : set.views[static_cast<std::size_t>(ViewRole::cold)].shares) {
    const std::vector<SweepVerdict> own = verdicts_[number];
    verdicts_[number].resize(std::max(own.size(), lags.size()));
    for (std::size_t sweep = 0; sweep < verdicts_[number].size(); ++sweep) {
      verdicts_[number][sweep] = own[sweep % own.size()];
      verdicts_[number][sweep].slip = lags[sweep % lags.size()];
    }
  }
}

}  // namespace centerburst
