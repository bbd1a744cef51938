#include "pipeline/chain_set.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "pipeline/instrument.hpp"
#include "pipeline/memory_budget.hpp"
#include "pipeline/tally.hpp"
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

/// What the builders of all chains of a set share.
struct SharedBinding {
  const Config& config;
  const ArrayInfo& input;
  const SourceCatalog& sources;
  ChainSet& set;
  /// Before the first stage.
  Signal samples;
  Constants<double> measured_offsets;
  /// By a name for what they hold.
  std::map<std::string, Index> table_numbers = {};
  /// By the stage that made them.
  std::map<Index, std::shared_ptr<const void>> kept = {};

  /// A source of interferograms, repeated as far as `period` requires.
  [[nodiscard]] std::shared_ptr<const Source> open_repeated(const Options& source,
                                                            const Shape& period) const;
};

/// Makes one chain, and through its stages' requests the chains of the tables that it needs.
class ChainBuilder final : private StageContext {
 public:
  /// `source` is null for the input.
  ChainBuilder(SharedBinding& shared, Product product, std::string subject,
               std::shared_ptr<const Source> source = nullptr)
      : shared_(shared) {
    signal_ = shared.samples;
    program_.format = shared.input.format;
    Saturation stored = shared.input.saturation;
    if (source) {
      program_.format = source->storage().format;
      stored = source->storage().saturation;
      signal_.pixels = without_axis(source->storage().shape, geometry_.opd_axis);
    }
    program_.samples = geometry_.samples;
    program_.saturation = read_saturation(config_.instrument)
                              .within(stored)
                              .within(saturation_of(program_.format.type));
    program_.passes = config_.run.get<Index>("fft_passes");
    chain_.product = product;
    chain_.subject = std::move(subject);
    chain_.source = std::move(source);
  }

  Chain build(const StageOrder& order) && {
    for (const Index stage : order) {
      const auto& [type, options] = config_.stages[stage];
      if (type->needs_real_samples && program_.format.is_complex)
        options.reject("acts on a detector's real readings, and the input is complex. Remove it.");
      if (type->name == "fft") append_for_all(&StageType::make_before_fft);
      append(type->name, stage, type->make);
      if (type->name == "fft") append_for_all(&StageType::make_after_fft);
    }
    program_.gathers = signal_.gathers;
    program_.zpd_level = signal_.zpd_level.value_or(std::ssize(signal_.gathers));
    program_.output_floats = signal_.length * signal_.parts();
    return std::move(chain_);
  }

 private:
  void append(std::string_view name, Index stage, StageMaker make) {
    stage_ = stage;
    link(name, make(config_.stages[stage].options, signal_, *this));
    for (const TableSlot table : std::exchange(sources_flags_, {}))
      link("", make_flag_inheritance(table));
    chain_.longest = std::max(chain_.longest, signal_.length);
  }

  /// The config's later stages count too, since a source must be treated as the input is.
  void append_for_all(StageMaker StageType::*maker) {
    for (Index stage = 0; stage < std::ssize(config_.stages); ++stage) {
      if (const StageMaker make = config_.stages[stage].type->*maker) append("fft", stage, make);
    }
  }

  void link(std::string_view name, std::unique_ptr<Stage> stage) {
    if (!stage) return;
    stage->lower(program_.ops);
    chain_.stages.push_back({name, std::move(stage)});
  }

  [[nodiscard]] Product product() const override { return chain_.product; }
  [[nodiscard]] bool is_on_source() const override { return chain_.source != nullptr; }
  [[nodiscard]] const ArrayInfo& input() const override { return shared_.input; }
  [[nodiscard]] const Options& instrument() const override { return config_.instrument; }

  [[nodiscard]] bool is_validated() const override {
    return validation_mode(config_.run) != Validate::none;
  }

  [[nodiscard]] const Options* find_stage(std::string_view name) const override {
    const Index found = centerburst::find_stage(config_.stages, name);
    return found >= 0 ? &config_.stages[found].options : nullptr;
  }

  [[nodiscard]] bool comes_after(std::string_view name) const override {
    return chain_.has_stage(name);
  }

  TableSlot map(const Options& source, bool may_vary_with_opd) override {
    return slot_for(source.name(), [&] {
      const ArrayInfo array = describe(source);
      if (array.format.is_complex)
        fail(ErrorKind::input, "{}: {}, {}, is complex. It must be real.", source.place(),
             source.name(), array.title);
      std::vector<Index> lengths{1};
      if (may_vary_with_opd) lengths.push_back(geometry_.samples);
      const Shape shape = geometry_.fit_source(source, array, signal_.pixels, lengths);
      return TableOrigin{.layout = {.pixels = without_axis(shape, geometry_.opd_axis),
                                    .format = {SampleType::float64},
                                    .length = shape[geometry_.opd_axis]},
                         .map = repeat_source(shared_.sources.open(source), shape, shape)};
    });
  }

  TableSlot computed_map(const Shape& pixels, std::function<double(const Shape&)> value) override {
    return slot_for(fmt::format("map of stage {}", stage_), [&] {
      return TableOrigin{.layout = {.pixels = pixels, .format = {SampleType::float64}, .length = 1},
                         .computed = std::move(value)};
    });
  }

  TableSlot restored(const Options& source, Product wanted) override {
    const std::string name = fmt::format("{} for stage {}", source.name(), stage_);
    const TableSlot slot = slot_for(name, [&] {
      const Index end = wanted == Product::zpd ? stage_ + 1
                        : wanted == Product::phase_segment
                            ? centerburst::find_stage(config_.stages, "fft") + 1
                            : stage_;
      Chain chain =
          ChainBuilder(shared_, wanted, source.name(), shared_.open_repeated(source, period()))
              .build(stages_before(end));
      chain.makes_table = true;
      TableLayout layout{.pixels = chain.output.pixels, .format = {SampleType::int32}, .length = 1};
      if (wanted != Product::zpd) {
        layout.format = {SampleType::float32, chain.output.is_complex};
        layout.length = chain.output.length;
      }
      return TableOrigin{layout, std::move(chain)};
    });
    sources_flags_.push_back(slot_for("flags of " + name, [&] {
      return TableOrigin{
          {.pixels = program_.tables[slot].pixels, .format = {SampleType::int32}, .length = 1}};
    }));
    return slot;
  }

  [[nodiscard]] ArrayInfo describe(const Options& source) const override {
    return shared_.sources.describe(source);
  }

  [[nodiscard]] std::vector<double> values(const Options& source) const override {
    return shared_.sources.read_values(source);
  }

  Constants<double> measured_offsets(const MotionRequest& request) override {
    if (program_.format.is_complex) {
      fail(ErrorKind::input, "the motion cannot be measured in complex frames. Give {}.",
           request.remedy);
    }
    if (!shared_.measured_offsets) shared_.set.pending_motion = request;
    return shared_.measured_offsets;
  }

  [[nodiscard]] std::shared_ptr<const Callback> callback(const Options& stage) const override {
    return shared_.sources.callback(stage);
  }

  void reserve(Index bytes) override {
    // A little too much is let through, so that the plan is finished and can say just what it
    // needs.
    constexpr Index tolerated_bytes = 48 * mebibyte;
    const MemoryBudget budget(config_.run, shared_.set.reserved_bytes);
    if (bytes > budget.left() + tolerated_bytes)
      budget.require(bytes, config_.stages[stage_].type->name,
                     memory_allowance(config_, geometry_));
    shared_.set.reserved_bytes += bytes;
  }

  std::shared_ptr<const void>& kept_for_stage() override { return shared_.kept[stage_]; }

  TableSlot slot_for(const std::string& name, FunctionRef<TableOrigin()> make_origin) {
    std::deque<TableOrigin>& tables = shared_.set.tables;
    if (!shared_.table_numbers.contains(name)) {
      TableOrigin table = make_origin();
      table.layout.number = shared_.table_numbers[name] = std::ssize(tables);
      tables.push_back(std::move(table));
    }
    const Index number = shared_.table_numbers[name];
    std::vector<TableLayout>& slots = program_.tables;
    const auto slot = std::ranges::find(slots, number, &TableLayout::number) - slots.begin();
    if (slot == std::ssize(slots)) {
      slots.push_back(tables[number].layout);
      slots.back().level = std::ssize(signal_.gathers);
    }
    return static_cast<TableSlot>(slot);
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
    return signal_.frame_axis && signal_.offsets ? geometry_.pixel_shape : period;
  }

  SharedBinding& shared_;
  const Config& config_ = shared_.config;
  const Geometry& geometry_ = shared_.set.geometry;
  Chain chain_;
  Program& program_ = chain_.program;
  Signal& signal_ = chain_.output;
  /// The one that is being made.
  Index stage_ = 0;
  /// Those of the sources that it has asked for.
  std::vector<TableSlot> sources_flags_;
};

std::shared_ptr<const Source> SharedBinding::open_repeated(const Options& source,
                                                           const Shape& period) const {
  const Geometry& geometry = set.geometry;
  const ArrayInfo array = sources.describe(source);
  if (array.format.is_complex != samples.is_complex) {
    fail(ErrorKind::input, "{}: {}, {}, is {}, and the input is not. Check the dataset.",
         source.place(), source.name(), array.title, array.format.is_complex ? "complex" : "real");
  }
  const Shape stored = geometry.fit_source(source, array, geometry.pixel_shape, {geometry.samples});
  Shape pixels = without_axis(stored, geometry.opd_axis);
  std::ranges::transform(pixels, period, pixels.begin(), std::lcm<Index, Index>);
  if (const auto axis = geometry.frame_axis; axis && pixels[*axis] > 1)
    pixels[*axis] = geometry.pixel_shape[*axis];
  return repeat_source(sources.open(source), stored,
                       with_axis(pixels, geometry.opd_axis, geometry.samples));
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

Index memory_allowance(const Config& config, const Geometry& geometry) {
  // Above the most that was measured, for any mix of stages and any length.
  constexpr Index bytes_per_sample = 200;
  constexpr Index bytes_per_point = 320;
  constexpr Index bytes_per_resampled_sample = 400;
  constexpr Index least_bytes = 64 * mebibyte;
  Index per_sample = bytes_per_sample;
  Index points = 0;
  for (const auto& [type, options] : config.stages) {
    if (type->name == "dc_removal")
      per_sample += 2 * options.find<Index>("order").value_or(0) * size_of<double>;
    if (type->name == "resample_opd") per_sample += bytes_per_resampled_sample;
    if (type->name == "matched_filter") points = 4 * geometry.samples;
    if (type->name == "fft")
      points = options.find<Index>("length").value_or(options.find<Index>("zero_fill").value_or(1) *
                                                      2 * geometry.samples);
  }
  return least_bytes + per_sample * geometry.samples + bytes_per_point * points;
}

ChainSet::ChainSet(const Config& config, const ArrayInfo& input, const SourceCatalog& sources,
                   Constants<double> measured_offsets)
    : geometry(input, config.input, config.instrument) {
  SharedBinding shared{config,
                       input,
                       sources,
                       *this,
                       describe_samples(config, geometry, input.format, sources),
                       std::move(measured_offsets)};
  results.push_back(
      ChainBuilder(shared, Product::spectra, "").build(stages_before(std::ssize(config.stages))));
  if (is_set(config, "average_sweeps", "write_noise"))
    results.push_back(
        ChainBuilder(shared, Product::noise, "the noise").build(stages_for_noise(config)));
  if (!is_set(config, "phase_correction", "write_phase")) return;
  const Options* reference =
      config.stages[find_stage(config.stages, "phase_correction")].options.find_source("reference");
  results.push_back(ChainBuilder(shared, Product::phase, "the phase",
                                 reference != nullptr
                                     ? shared.open_repeated(*reference, geometry.pixel_shape)
                                     : nullptr)
                        .build(stages_for_phase(config)));
}

}  // namespace centerburst
