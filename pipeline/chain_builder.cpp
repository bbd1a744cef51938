#include "pipeline/chain_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "pipeline/instrument.hpp"
#include "pipeline/memory_budget.hpp"
#include "pipeline/tally.hpp"
#include "stages/blend.hpp"
#include "stages/given_spectra.hpp"
#include "stages/inherited_flags.hpp"
#include "stages/sweeps.hpp"

namespace centerburst {
namespace {

class ChainBuilder final : private StageContext {
 public:
  ChainBuilder(SharedBinding& shared, Product product, std::string subject, ChainInput input)
      : shared_(shared) {
    std::shared_ptr<const Source>& source = input.source;
    signal_ = shared.samples;
    program_.format = shared.input.format;
    Saturation stored = shared.input.saturation;
    if (source) {
      program_.format = source->storage().format;
      stored = source->storage().saturation;
      signal_.pixels = without_axis(source->storage().shape, geometry_.opd_axis);
      for (std::size_t axis = 0; axis < signal_.pixels.size(); ++axis) {
        if (signal_.pixels[axis] < geometry_.pixel_shape[axis]) signal_.origin[axis] = 0;
      }
      const auto own =
          shared.own_paths.find(shared.sources.title(*shared.set.arrays[input.array].source));
      if (own != shared.own_paths.end()) signal_.paths = own->second;
    }
    program_.samples = geometry_.samples;
    program_.even_samples = signal_.on_even_steps().length;
    program_.sweep_axis = geometry_.sweep_axis;
    program_.sweeps = signal_.sweeps();
    program_.saturation = read_saturation(config_.instrument)
                              .within(stored)
                              .within(saturation_of(program_.format.type));
    program_.passes = config_.run.get<Index>("fft_passes");
    chain_.product = product;
    chain_.subject = std::move(subject);
    chain_.source = std::move(source);
    chain_.array = input.array;
  }

  /// With `may_shift`, a source passes through op::CoAdd even if it has no sweeps to spare.
  void append_stages(const StageOrder& order, bool may_shift = false) {
    if (holds_spectra(config_)) link("", make_given_spectra(program_.format, signal_, *this));
    const bool has_motion = std::ranges::any_of(
        config_.stages, [](const StageConfig& stage) { return stage.type->follows_motion; });
    if (!has_motion) mask_bad_pixels();
    for (const Index stage : order) {
      const auto& [type, options] = config_.stages[stage];
      if (type->needs_real_samples && program_.format.is_complex)
        options.reject("acts on a detector's real readings, and the input is complex. Remove it.");
      if (type->name == "zpd" && is_on_source()) co_add_source(may_shift);
      if (type->name == "fft") append_for_all(&StageType::make_before_fft);
      append(type->name, stage, type->make);
      if (type->name == "fft") append_for_all(&StageType::make_after_fft);
      // The readings of frames have no flags.
      if (type->follows_motion) mask_bad_pixels();
    }
  }

  void append_ending(const std::vector<StageConfig>& ending) {
    stage_ = std::ssize(config_.stages);
    for (const StageConfig& stage : ending) {
      in_ending_ = &stage;
      link(stage.type->name, stage.type->make(stage.options, signal_, *this));
      ++stage_;
    }
  }

  Chain finish() && {
    program_.gathers = signal_.gathers;
    program_.zpd_level =
        signal_.zpd_level.value_or(holds_spectra(config_) ? 0 : std::ssize(signal_.gathers));
    program_.output_floats = signal_.length * signal_.parts();
    return std::move(chain_);
  }

 private:
  void append(std::string_view name, Index stage, StageMaker make) {
    stage_ = stage;
    link(name, make(config_.stages[stage].options, signal_, *this));
    for (const TableSlot table : std::exchange(sources_flags_, {}))
      link("", make_flag_inheritance(table));
  }

  void mask_bad_pixels() {
    const Options* mask = config_.instrument.find_source("bad_pixels");
    // A source needs it only to leave the same pixels out of its blocks.
    if (mask == nullptr ||
        (is_on_source() && product() != Product::survey && find_stage("binning") == nullptr))
      return;
    link("", make_flag_inheritance(slot_for(mask->name(), [&] {
           TableOrigin origin = map_origin(*mask, false);
           origin.layout.format = {SampleType::int32};
           origin.flags_of_map = flag::masked;
           return origin;
         })));
  }

  void co_add_source(bool may_shift) {
    const Index directions =
        std::min(signal_.directions.value_or(signal_.sweeps()), signal_.sweeps());
    if (signal_.is_co_added || (directions == signal_.sweeps() && !may_shift)) return;
    const Options* calibration = find_stage("calibration");
    link("co_add",
         make_co_add(signal_, *this, directions,
                     calibration == nullptr || calibration->get<std::string>("align") == "auto"));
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
    chain_.longest = std::max(chain_.longest, signal_.length);
  }

  [[nodiscard]] Product product() const override { return chain_.product; }
  [[nodiscard]] bool is_on_source() const override { return chain_.source != nullptr; }
  [[nodiscard]] const ArrayInfo& input() const override { return shared_.input; }
  [[nodiscard]] const Options& input_section() const override { return config_.input; }
  [[nodiscard]] const Options& instrument() const override { return config_.instrument; }

  [[nodiscard]] bool is_validated() const override {
    return validation_mode(config_.run) != Validate::none;
  }

  [[nodiscard]] const Options* find_stage(std::string_view name) const override {
    if (in_ending_ != nullptr && in_ending_->type->name == name) return &in_ending_->options;
    const Index found = centerburst::find_stage(config_.stages, name);
    return found >= 0 ? &config_.stages[found].options : nullptr;
  }

  [[nodiscard]] bool comes_after(std::string_view name) const override {
    return chain_.has_stage(name);
  }

  TableSlot map(const Options& source, bool may_vary_with_opd) override {
    return slot_for(source.name(), [&] { return map_origin(source, may_vary_with_opd); });
  }

  [[nodiscard]] TableOrigin map_origin(const Options& source, bool may_vary_with_opd) const {
    const ArrayInfo array = describe(source);
    if (array.format.is_complex)
      fail(ErrorKind::input, "{}: {}, {}, is complex. It must be real.", source.place(),
           source.name(), array.title);
    std::vector<Index> lengths{1};
    if (may_vary_with_opd) lengths.push_back(geometry_.samples);
    const Shape shape = geometry_.fit_source(source, array, signal_.pixels, lengths);
    shared_.set.fits[array.title] = {SourceFit::Kind::map, shape, std::ssize(signal_.gathers)};
    return {.layout = {.pixels = without_axis(shape, geometry_.opd_axis),
                       .format = {SampleType::float64},
                       .length = shape[geometry_.opd_axis]},
            .map = repeat_source(shared_.sources.open(source), shape, shape)};
  }

  TableSlot computed_map(const Shape& pixels, std::function<double(const Shape&)> value) override {
    return slot_for(fmt::format("map of stage {}", stage_), [&] {
      return TableOrigin{.layout = {.pixels = pixels, .format = {SampleType::float64}, .length = 1},
                         .computed = std::move(value)};
    });
  }

  TableSlot path_numbers() override {
    const Paths& paths = *signal_.paths;
    if (paths.count() == 1) return no_table;
    for (const Gather& gather : signal_.gathers) {
      for (Index axis = 0; axis < std::ssize(paths.pixels); ++axis) {
        if (paths.pixels[axis] > 1 && gather.axes[axis].count > 1 && !gather.flight) {
          config_.stages[stage_].options.reject(
              "comes after a stage that joins pixels with different paths. List resample_opd "
              "before binning.");
        }
      }
    }
    return slot_for(fmt::format("paths at {}", fmt::ptr(&paths)), [&] {
      return TableOrigin{
          .layout = {.pixels = paths.pixels, .format = {SampleType::float64}, .length = 1},
          .computed = [all = Box::whole(paths.pixels)](const Shape& pixel) {
            return static_cast<double>(all.offset_of(pixel));
          }};
    });
  }

  TableSlot restored(const Options& source, Product wanted) override {
    return restored_mix({{&source, 1}}, wanted, period());
  }

  TableSlot restored_view(const SourceMix& mix, ViewRole role) override {
    Shape common = period();
    for (const auto& [source, share] : mix) {
      if (mix.size() > 1)
        std::ranges::transform(common,
                               without_axis(shared_.stored_shape(*source), geometry_.opd_axis),
                               common.begin(), std::lcm<Index, Index>);
    }
    const TableSlot slot = restored_mix(mix, Product::spectra, common);
    if (product() != Product::spectra) return slot;
    ViewMix& view = shared_.set.views[static_cast<std::size_t>(role)];
    view.is_averaged = signal_.is_averaged;
    for (const auto& [source, share] : mix)
      view.shares.emplace_back(shared_.array_of(*source), share);
    return slot;
  }

  /// The chain of the last source mixes the one before it in.
  TableSlot restored_mix(const SourceMix& mix, Product wanted, const Shape& period) {
    const Options& source = *mix.back().source;
    const std::string name = fmt::format("{} for stage {}", source.name(), stage_);
    const TableSlot slot = slot_for(name, [&] {
      const Index end = wanted == Product::zpd ? stage_ + 1
                        : wanted == Product::phase_segment
                            ? centerburst::find_stage(config_.stages, "fft") + 1
                            : stage_;
      ChainBuilder builder(shared_, wanted, source.name(),
                           {shared_.open_repeated(source, period), shared_.array_of(source)});
      builder.append_stages(stages_before(end), mix.size() > 1 && signal_.follows_slips);
      if (mix.size() > 1) builder.append_blend(stage_, mix, period);
      Chain chain = std::move(builder).finish();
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

  void append_blend(Index stage, const SourceMix& mix, const Shape& period) {
    stage_ = stage;
    link("", make_blend(restored_mix({mix.front()}, Product::spectra, period), mix.back().share));
    link("", make_flag_inheritance(sources_flags_.back()));
  }

  survey::Tasks& survey_tasks() override { return shared_.set.arrays[chain_.array].tasks; }

  [[nodiscard]] ArrayInfo describe(const Options& source) const override {
    return shared_.sources.describe(source);
  }

  [[nodiscard]] std::vector<double> values(const Options& source) const override {
    return shared_.sources.read_values(source);
  }

  [[nodiscard]] std::vector<double> wavenumbers(const Options& source) const override {
    return shared_.sources.wavenumbers(source);
  }

  std::shared_ptr<const Motion> measured_motion(const MotionRequest& request) override {
    if (program_.format.is_complex) {
      fail(ErrorKind::input, "the motion cannot be measured in complex frames. Give {}.",
           request.remedy);
    }
    if (!shared_.measured_motion) shared_.set.pending_motion = request;
    return shared_.measured_motion;
  }

  [[nodiscard]] std::shared_ptr<const Callback> callback(const Options& stage) const override {
    return shared_.sources.callback(stage);
  }

  void reserve(Index bytes) override {
    shared_.reserve(bytes,
                    (in_ending_ != nullptr ? *in_ending_ : config_.stages[stage_]).type->name);
  }

  std::shared_ptr<const void>& kept_for_stage(const void* subject) override {
    return shared_.kept[{stage_, subject}];
  }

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
        // Two directions take turns in an odd number of sweeps too.
        const bool fits =
            whole % length == 0 || (axis == geometry_.sweep_axis && geometry_.directions);
        period[axis] = fits ? std::lcm(period[axis], length) : whole;
      };
      include(block.back());
      for (const TableLayout& table : program_.tables)
        include(table.pixels[axis] * block[table.level]);
    }
    // On an uneven path no two lines, and no two rows, are assembled alike.
    return signal_.frame_axis && signal_.motion ? geometry_.pixel_shape : period;
  }

  SharedBinding& shared_;
  const Config& config_ = shared_.config;
  const Geometry& geometry_ = shared_.set.geometry;
  Chain chain_;
  Program& program_ = chain_.program;
  Signal& signal_ = chain_.output;
  /// The one that is being made.
  Index stage_ = 0;
  const StageConfig* in_ending_ = nullptr;
  /// Those of the sources that it has asked for.
  std::vector<TableSlot> sources_flags_;
};

}  // namespace

StageOrder stages_before(Index end) {
  StageOrder order(end);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Shape SharedBinding::stored_shape(const Options& source) const {
  const Geometry& geometry = set.geometry;
  const ArrayInfo array = sources.describe(source);
  if (array.format.is_complex != samples.is_complex) {
    fail(ErrorKind::input, "{}: {}, {}, is {}, and the input is not. Check the dataset.",
         source.place(), source.name(), array.title, array.format.is_complex ? "complex" : "real");
  }
  const Shape shape = geometry.fit_source(source, array, geometry.pixel_shape, {geometry.samples},
                                          geometry.directions.has_value());
  set.fits[array.title] = {SourceFit::Kind::interferograms, shape};
  return shape;
}

std::shared_ptr<const Source> SharedBinding::open_repeated(const Options& source,
                                                           const Shape& period) const {
  const Geometry& geometry = set.geometry;
  const Shape stored = stored_shape(source);
  const Shape own = without_axis(stored, geometry.opd_axis);
  Shape pixels = own;
  std::ranges::transform(own, period, pixels.begin(), std::lcm<Index, Index>);
  if (const auto axis = geometry.frame_axis; axis && pixels[*axis] > 1)
    pixels[*axis] = geometry.pixel_shape[*axis];
  // Its own sweeps become one for each direction.
  if (const auto axis = geometry.sweep_axis; geometry.directions)
    pixels[*axis] = std::max(own[*axis], std::min(period[*axis], *geometry.directions));
  return repeat_source(sources.open(source), stored,
                       with_axis(pixels, geometry.opd_axis, geometry.samples));
}

Index SharedBinding::array_of(const Options& source) const {
  const auto known = std::ranges::find_if(set.arrays, [&](const SweepArray& array) {
    return array.source != nullptr && sources.title(*array.source) == sources.title(source);
  });
  const Index number = known - set.arrays.begin();
  if (known == set.arrays.end()) set.arrays.emplace_back();
  // `zpd.from` comes first, and may be a copy of the source that the user knows.
  if (set.arrays[number].source == nullptr || set.arrays[number].source->name() == "zpd.from")
    set.arrays[number].source = &source;
  return number;
}

void SharedBinding::reserve(Index bytes, std::string_view user) const {
  // A little too much is let through, so that the plan is finished and can say just what it needs.
  constexpr Index tolerated_bytes = 48 * mebibyte;
  const MemoryBudget budget(config.run, set.reserved_bytes);
  if (bytes > budget.left() + tolerated_bytes)
    budget.require(bytes, user, memory_allowance(config, set.geometry));
  set.reserved_bytes += bytes;
}

Chain build_chain(SharedBinding& shared, Product product, std::string subject, ChainInput input,
                  const StageOrder& order, const std::vector<StageConfig>& ending) {
  ChainBuilder builder(shared, product, std::move(subject), std::move(input));
  builder.append_stages(order);
  builder.append_ending(ending);
  return std::move(builder).finish();
}

}  // namespace centerburst
