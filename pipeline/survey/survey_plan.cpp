#include "pipeline/survey/survey_plan.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "pipeline/config/tree.hpp"
#include "pipeline/instrument.hpp"
#include "stages/kept_band.hpp"
#include "stages/registry.hpp"

namespace centerburst {
namespace {

constexpr Index most_survey_boxes = 5;
constexpr Index most_survey_pixels = most_survey_boxes * survey::Work::cluster_pixels;
/// For the samples of one array, and again for their spectra. Weak sweeps need many pixels.
constexpr Index usual_survey_bytes = 4 * mebibyte;
constexpr Index co_add_survey_bytes = 32 * mebibyte;

/// The stages that correct the samples. The rest need the verdicts, or are not to see the sample.
StageOrder corrections_of(const Config& config) {
  StageOrder order;
  for (Index stage = 0; stage < std::ssize(config.stages); ++stage) {
    const StageType& type = *config.stages[stage].type;
    if (type.name == "fft" || type.name == "matched_filter") break;
    if (!type.needs_zpd && type.name != "zpd" && type.name != "co_add" && type.name != "callback")
      order.push_back(stage);
  }
  return order;
}

/// The transform of a survey has no window and one origin, so a slip changes nothing but its phase.
class SurveyTransform {
 public:
  SurveyTransform(const SharedBinding& shared, bool needs_all_bins)
      : order_(corrections_of(shared.config)) {
    const Config& config = shared.config;
    const Signal samples = shared.samples.on_even_steps();
    // A drift would leave a step between the two ends.
    if (!order_.empty() && config.stages[order_.back()].type->name == "dc_removal" &&
        config.stages[order_.back()].options.get<std::string>("method") != "polynomial")
      order_.pop_back();
    add("dc_removal", samples.length > 2 ? "method: linear" : "");
    add("zpd", "index: 0");
    constexpr std::uint64_t shortest_fused = 64;
    const auto length =
        static_cast<double>(std::bit_ceil(std::max<std::uint64_t>(samples.length, shortest_fused)));
    add("fft", fmt::format("length: {}", length));

    for (const auto& [type, options] : config.stages) {
      if (type->name == "crop" || type->name == "resample") band_.narrow(&options);
    }
    // What is left of a drift fills the lowest bins.
    const double lowest = 1 / (128 * samples.opd_step_cm);
    if (!samples.is_complex && band_.highest > 4 * lowest)
      band_.lowest = std::max(band_.lowest, lowest);
    // At least one bin is left.
    const double bin = 1 / (length * samples.opd_step_cm);
    band_ = {std::max(band_.lowest - bin, -1e300),
             std::min(std::max(band_.highest, band_.lowest) + bin, 1e300)};
    if (!needs_all_bins) add("crop", fmt::format("min: {}, max: {}", band_.lowest, band_.highest));
  }

  Chain build(SharedBinding& shared, Index number) const {
    const SweepArray& array = shared.set.arrays[number];
    ChainInput input{.array = number};
    if (array.source != nullptr) {
      Shape pixels = shared.set.geometry.pixel_shape;
      if (const auto axis = shared.set.geometry.sweep_axis) pixels[*axis] = 1;
      input.source = shared.open_repeated(*array.source, pixels);
    }
    Chain chain =
        build_chain(shared, Product::survey, array.source != nullptr ? array.source->name() : "",
                    input, order_, ending_);
    chain.program.passes = 1;
    return chain;
  }

  [[nodiscard]] survey::Band band_in(const Signal& spectrum) const {
    Index first = 0;
    Index end = spectrum.length;
    while (first + 1 < end && spectrum.coordinate(first) < band_.lowest) ++first;
    while (first + 1 < end && spectrum.coordinate(end - 1) > band_.highest) --end;
    const double step = 1 / static_cast<double>(spectrum.bins->transform_length);
    return {static_cast<int>(first), static_cast<int>(end - first),
            static_cast<double>(spectrum.bins->first) * step, step};
  }

 private:
  void add(std::string_view name, const std::string& options) {
    const StageType& type = *find_stage_type(name);
    ending_.push_back(
        {&type, Options(name, type.options, parse_tree("{" + options + "}", {"the survey", {}}))});
  }

  StageOrder order_;
  std::vector<StageConfig> ending_;
  KeptBand band_;
};

/// Of the samples or of the spectra, whichever are more.
Index survey_bytes(const Chain& chain, const Box& box) {
  const Shape extent = with_all_sweeps(box, chain).extent;
  return std::max(chain.program.most_pixels(0, extent) * chain.program.input_bytes(),
                  volume(extent) * chain.program.output_bytes());
}

/// A few runs of neighbours, which a file delivers quickly, in different parts of the image.
std::vector<Box> choose_boxes(const Chain& chain, Index most_bytes) {
  Shape image = chain.output.pixels;
  if (const auto axis = chain.output.sweep_axis) image[*axis] = 1;
  const Shape one(image.size(), 1);
  const Index pixels =
      std::clamp<Index>(most_bytes / survey_bytes(chain, Box::whole(one)), 1, most_survey_pixels);
  if (volume(image) <= pixels) return {Box::whole(image)};
  const Index count = std::min(most_survey_boxes, pixels);
  std::vector<Box> boxes(count, Box::whole(grow_cell(image, one, pixels / count)));
  for (Index number = 0; number < count; ++number) {
    Index place = number;
    for (std::size_t axis = 0; axis < image.size(); ++axis) {
      const Index room = image[axis] - boxes[number].extent[axis];
      if (room == 0) continue;
      boxes[number].start[axis] = (room + 1) * (2 * place + 1) / (2 * count);
      // Off the diagonal.
      place = (2 * place + 3) % count;
    }
  }
  return boxes;
}

/// What the input's tasks need of its views or its background.
void add_tasks_of_views(const SharedBinding& shared) {
  ChainSet& set = shared.set;
  const survey::Tasks& input = set.arrays.front().tasks;
  for (const ViewMix& view : set.views) {
    for (const auto& [number, share] : view.shares) {
      survey::Tasks& tasks = set.arrays[number].tasks;
      tasks.is_view = input.finds_slips || input.measures_noise || input.rejects_outliers;
      tasks.measures_noise = input.measures_noise;
      tasks.finds_outliers |= input.rejects_outliers;
    }
  }
}

/// Sweeps show their slips against each other more clearly than against other views. That also
/// keeps `/slips` from blaming the scene for the hot view's.
void add_comparisons(const SharedBinding& shared) {
  ChainSet& set = shared.set;
  const auto axis = set.geometry.sweep_axis;
  if (!set.arrays.front().tasks.finds_slips || !axis) return;
  const auto compare = [&](survey::Tasks& tasks, Index sweeps) {
    // Whether or not the sweeps alternate, every other one runs the same way.
    const Index directions = set.geometry.directions.value_or(2);
    if (tasks.co_adds || sweeps < 3 * directions) return;
    tasks.finds_shifts = true;
    tasks.directions = static_cast<int>(directions);
  };
  compare(set.arrays.front().tasks, set.geometry.pixel_shape[*axis]);
  for (const ViewRole role : {ViewRole::hot, ViewRole::cold}) {
    const ViewMix& view = set.views[static_cast<std::size_t>(role)];
    if (view.shares.size() > 1) continue;
    SweepArray& array = set.arrays[view.shares.front().first];
    const Shape stored = shared.stored_shape(*array.source);
    compare(array.tasks, stored[set.geometry.stored_axis(*axis)]);
  }
}

}  // namespace

void plan_surveys(SharedBinding& shared) {
  ChainSet& set = shared.set;
  for (SweepArray& array : set.arrays) {
    array.tasks.directions = static_cast<int>(set.geometry.directions.value_or(1));
    array.tasks.knows_directions = set.geometry.directions.has_value();
  }
  add_tasks_of_views(shared);
  add_comparisons(shared);
  const auto any_array = [&](const auto& has) {
    return std::ranges::any_of(
        set.arrays, [&](const SweepArray& array) { return std::invoke(has, array.tasks); });
  };
  if (!any_array(&survey::Tasks::any)) return;
  if (holds_spectra(shared.config)) {
    shared.config.stages[find_stage(shared.config.stages, "average_sweeps")].options.reject(
        "needs interferograms for reject_outliers and write_uncertainty, and the input holds "
        "spectra. Turn them off.");
  }

  static_assert(most_survey_pixels <= Index{2} * survey::PixelSet::word_bits);
  const SurveyTransform transform(shared, any_array(&survey::Tasks::measures_noise));
  Chain of_input = transform.build(shared, 0);
  set.sample = {choose_boxes(of_input, set.arrays.front().tasks.co_adds ? co_add_survey_bytes
                                                                        : usual_survey_bytes),
                {static_cast<int>(set.results.front().program.even_samples),
                 shared.samples.is_complex
                     ? -1
                     : static_cast<int>(shared.config.instrument.get<Index>("folding_order")),
                 transform.band_in(of_input.output)}};
  if (set.arrays.front().tasks.any()) set.arrays.front().survey = std::move(of_input);
  Index bytes = 0;
  for (Index number = 0; number < std::ssize(set.arrays); ++number) {
    SweepArray& array = set.arrays[number];
    if (number > 0 && array.tasks.any()) array.survey = transform.build(shared, number);
    if (array.survey)
      bytes = std::max(bytes, 3 * std::ssize(set.sample.boxes) *
                                  survey_bytes(*array.survey, set.sample.boxes.front()));
  }
  // The usual one lies within the allowance for the program itself.
  shared.reserve(std::max<Index>(bytes - 3 * usual_survey_bytes, 0), "the survey of the sweeps");
}

Box with_all_sweeps(Box box, const Chain& survey) {
  if (const auto axis = survey.output.sweep_axis) box.extent[*axis] = survey.output.pixels[*axis];
  return box;
}

}  // namespace centerburst
