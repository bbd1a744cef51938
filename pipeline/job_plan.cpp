#include "pipeline/job_plan.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "pipeline/instrument.hpp"
#include "pipeline/memory_budget.hpp"
#include "stages/inherited_flags.hpp"

namespace centerburst {
namespace {

/// Positions in Config::stages.
using StageOrder = std::vector<Index>;

StageOrder stages_before(Index end) {
  StageOrder order(end);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// What all plans of a job share while they are made.
struct JobPlanner {
  const Config& config;
  const SourceCatalog* sources;
  JobPlan& job;
  Signal samples;
  Constants<double> measured_offsets;
  /// By the stage that asked and the name of its source.
  std::map<std::pair<Index, std::string>, Index> table_numbers = {};
  std::map<Index, std::shared_ptr<const void>> kept = {};

  /// A source of interferograms, repeated as far as `period` requires.
  [[nodiscard]] Feed feed_of(const Options& source, const Shape& period) const;
};

/// Makes one plan, and through its stages' requests the plans of the tables that it needs.
class Planner final : private SideInputs {
 public:
  Planner(JobPlanner& shared, SampleFormat format, const Shape& shape, Product product,
          bool is_source = false)
      : shared_(shared) {
    signal_ = shared.samples;
    signal_.product = product;
    signal_.is_source = is_source;
    signal_.pixels = without_axis(shape, geometry_.opd_axis);
    program_.format = format;
    program_.samples = geometry_.samples;
    program_.saturation = read_saturation(config_.instrument, format.type);
    program_.passes = config_.run.get<Index>("fft_passes");
  }

  CubePlan make(const StageOrder& order) && {
    for (const Index stage : order) {
      stage_ = stage;
      const auto& [type, options] = config_.stages[stage];
      if (type->needs_real_samples && program_.format.is_complex)
        options.reject("acts on a detector's real readings, and the input is complex. Remove it.");
      append(type->make(options, signal_, *this));
      for (const TableSlot table : std::exchange(sources_flags_, {}))
        append(make_flag_inheritance(table));
      plan_.longest = std::max(plan_.longest, signal_.length);
    }
    program_.gathers = signal_.gathers;
    program_.zpd_level = signal_.zpd_level.value_or(std::ssize(signal_.gathers));
    program_.output_floats = signal_.length * (signal_.is_complex ? 2 : 1);
    return std::move(plan_);
  }

 private:
  void append(std::unique_ptr<Stage> stage) {
    stage->lower(program_.ops);
    plan_.stages.push_back(std::move(stage));
  }

  TableSlot map(const Options& source, bool may_vary_with_opd) override {
    return slot_for(source.name(), [&] {
      const ArrayInfo array = shared_.sources->describe(source);
      if (array.format.is_complex)
        fail(ErrorKind::input, "{}: {}, {}, is complex. It must be real.", source.place(),
             source.name(), array.title);
      std::vector<Index> lengths{1};
      if (may_vary_with_opd) lengths.push_back(geometry_.samples);
      const Shape shape = geometry_.fit_source(source, array, signal_.pixels, lengths);
      return TablePlan{{.pixels = without_axis(shape, geometry_.opd_axis),
                        .format = {SampleType::float64},
                        .length = shape[geometry_.opd_axis]},
                       {source, shape, shape}};
    });
  }

  TableSlot computed_map(const Shape& pixels, std::function<double(const Shape&)> value) override {
    return slot_for("", [&] {
      return TablePlan{.layout = {.pixels = pixels, .format = {SampleType::float64}, .length = 1},
                       .computed = std::move(value)};
    });
  }

  TableSlot restored(const Options& source, Product product) override {
    const TableSlot slot = slot_for(source.name(), [&] {
      const Index end = product == Product::zpd             ? stage_ + 1
                        : product == Product::phase_segment ? find_stage(config_.stages, "fft") + 1
                                                            : stage_;
      Feed feed = shared_.feed_of(source, period());
      CubePlan plan =
          Planner(shared_, shared_.sources->describe(source).format, feed.shape, product, true)
              .make(stages_before(end));
      TableLayout layout{.pixels = plan.output.pixels, .format = {SampleType::int32}, .length = 1};
      if (product != Product::zpd) {
        layout.format = {SampleType::float32, plan.output.is_complex};
        layout.length = plan.output.length;
      }
      return TablePlan{layout, std::move(feed), std::move(plan)};
    });
    if (product == Product::zpd) return slot;
    sources_flags_.push_back(slot_for(source.name() + " flags", [&] {
      return TablePlan{
          {.pixels = program_.tables[slot].pixels, .format = {SampleType::int32}, .length = 1}};
    }));
    return slot;
  }

  [[nodiscard]] ArrayInfo describe(const Options& source) const override {
    return shared_.sources->describe(source);
  }

  [[nodiscard]] std::vector<double> values(const Options& source) const override {
    return shared_.sources->read_values(source);
  }

  Constants<double> measured_offsets(const Registration& request) override {
    if (program_.format.is_complex) {
      fail(ErrorKind::input, "the motion cannot be measured in complex frames. Give {}.",
           request.remedy);
    }
    if (!shared_.measured_offsets) shared_.job.pending = request;
    return shared_.measured_offsets;
  }

  [[nodiscard]] std::shared_ptr<const Callback> callback(const Options& stage) const override {
    return shared_.sources->callback(stage);
  }

  void reserve(Index bytes) override {
    MemoryBudget(config_.run, shared_.job.reserved_bytes)
        .require(bytes, config_.stages[stage_].type->name);
    shared_.job.reserved_bytes += bytes;
  }

  std::shared_ptr<const void>& kept_for_stage() override { return shared_.kept[stage_]; }

  TableSlot slot_for(const std::string& name, const std::function<TablePlan()>& plan_table) {
    std::vector<TablePlan>& tables = shared_.job.tables;
    const std::pair key{stage_, name};
    if (!shared_.table_numbers.contains(key)) {
      TablePlan table = plan_table();
      table.layout.number = shared_.table_numbers[key] = std::ssize(tables);
      tables.push_back(std::move(table));
    }
    program_.tables.push_back(tables[shared_.table_numbers[key]].layout);
    program_.tables.back().level = std::ssize(signal_.gathers);
    return static_cast<TableSlot>(program_.tables.size() - 1);
  }

  /// Along each axis, after how many of the input's pixels the stages so far do the same again.
  [[nodiscard]] Shape period() const {
    Shape period(signal_.pixels.size(), 1);
    for (Index axis = 0; axis < std::ssize(period); ++axis) {
      // The input's pixels in one at each level. A mean over sweeps serves any number of them.
      std::vector<Index> block{1};
      for (const Gather& gather : signal_.gathers)
        block.push_back(block.back() * (axis == geometry_.sweep_axis ? 1 : gather.axes[axis].step));
      const auto include = [&](Index length) {
        const Index whole = geometry_.pixel_shape[axis];
        period[axis] = whole % length == 0 ? std::lcm(period[axis], length) : whole;
      };
      include(block.back());
      for (const TableLayout& table : program_.tables)
        include(table.pixels[axis] * block[table.level]);
    }
    // On an uneven path no two lines, and no two rows, are assembled alike.
    return signal_.scan && signal_.offsets ? geometry_.pixel_shape : period;
  }

  JobPlanner& shared_;
  const Config& config_ = shared_.config;
  const Geometry& geometry_ = shared_.job.geometry;
  CubePlan plan_;
  Program& program_ = plan_.program;
  Signal& signal_ = plan_.output;
  /// The one that is being made.
  Index stage_ = 0;
  /// Those of the sources that it has asked for.
  std::vector<TableSlot> sources_flags_;
};

Feed JobPlanner::feed_of(const Options& source, const Shape& period) const {
  const Geometry& geometry = job.geometry;
  const ArrayInfo array = sources->describe(source);
  if (array.format.is_complex != samples.is_complex) {
    fail(ErrorKind::input, "{}: {}, {}, is {}, and the input is not. Check the dataset.",
         source.place(), source.name(), array.title, array.format.is_complex ? "complex" : "real");
  }
  const Shape stored = geometry.fit_source(source, array, geometry.pixel_shape, {geometry.samples});
  Shape pixels = without_axis(stored, geometry.opd_axis);
  std::ranges::transform(pixels, period, pixels.begin(), std::lcm<Index, Index>);
  if (const auto axis = geometry.frame_axis; axis && pixels[*axis] > 1)
    pixels[*axis] = geometry.pixel_shape[*axis];
  return {source, stored, with_axis(pixels, geometry.opd_axis, geometry.samples)};
}

bool is_set(const Config& config, std::string_view stage, std::string_view option) {
  const Index found = find_stage(config.stages, stage);
  return found >= 0 && config.stages[found].options.get<bool>(option);
}

/// Each sweep goes all the way alone, so that the standard error is that of the final values.
StageOrder stages_for_noise(const Config& config) {
  StageOrder order = stages_before(std::ssize(config.stages));
  const Index mean = find_stage(config.stages, "average_sweeps");
  const Index replace = find_stage(config.stages, "replace_flagged");
  std::rotate(order.begin() + mean, order.begin() + mean + 1,
              replace >= 0 ? order.begin() + replace : order.end());
  return order;
}

StageOrder stages_for_phase(const Config& config) {
  StageOrder order = stages_before(find_stage(config.stages, "fft") + 1);
  for (Index stage = std::ssize(order); stage < std::ssize(config.stages); ++stage) {
    if (config.stages[stage].type->name == "crop") order.push_back(stage);
  }
  return order;
}

}  // namespace

JobPlan::JobPlan(const Config& config, const ArrayInfo& input, const SourceCatalog* sources,
                 Constants<double> measured_offsets)
    : geometry(input, config.input, config.instrument), phase_feed{{}, input.shape, input.shape} {
  JobPlanner shared{config, sources, *this,
                    describe_samples(config, geometry, input.format, sources),
                    std::move(measured_offsets)};
  shared.samples.is_deskewed = input.is_deskewed;
  for (const auto& [type, options] : config.stages) {
    if (type->announce != nullptr) type->announce(options, shared.samples);
  }
  spectra = Planner(shared, input.format, input.shape, Product::spectra)
                .make(stages_before(std::ssize(config.stages)));
  if (is_set(config, "average_sweeps", "write_noise"))
    noise =
        Planner(shared, input.format, input.shape, Product::noise).make(stages_for_noise(config));
  if (!is_set(config, "phase_correction", "write_phase")) return;
  const Options* reference =
      config.stages[find_stage(config.stages, "phase_correction")].options.find_source("reference");
  if (reference != nullptr) phase_feed = shared.feed_of(*reference, geometry.pixel_shape);
  phase =
      Planner(shared, reference != nullptr ? sources->describe(*reference).format : input.format,
              input.shape, Product::phase, reference != nullptr)
          .make(stages_for_phase(config));
}

}  // namespace centerburst
