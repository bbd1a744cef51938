#include "tools/characterize/readings.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/random.hpp"
#include "pipeline/auto_rule.hpp"
#include "pipeline/runner.hpp"

namespace centerburst::characterize {
namespace {

/// Has the samples computed, for an observer of the tiles, and keeps nothing.
class DiscardingSink final : public Sink {
 public:
  [[nodiscard]] bool wants(Part part) const override { return part == Part::spectra; }
  void write(Part /*part*/, const Box& /*pixels*/, const void* /*values*/) override {}
};

StageConfig stage_from(const std::string& yaml) {
  return read_stages(parse_tree("[" + yaml + "]", {"restore characterize", {}}), {}, {}).front();
}

}  // namespace

Pass::Pass(const Recording& recording, const Config& config, const OpenedFiles& files,
           const Scratch& scratch, const Monitor& monitor)
    : source_(recording.source),
      scratch_(scratch),
      monitor_(monitor),
      plan_(std::make_unique<engine::Plan>(config, recording.info, files)),
      processor_(choose_backend(*plan_).kind, config.run) {
  plan_->measure_motion(*source_, files, processor_, monitor_);
}

Shape Pass::image() const {
  const Signal& output = signal();
  return output.sweep_axis ? without_axis(output.pixels, *output.sweep_axis) : output.pixels;
}

Index Pass::sweeps() const { return volume(signal().pixels) / volume(image()); }

void Pass::reserve(Index kept_bytes) {
  // A trace in complex float64, its windowed copies, and transforms of four times its length.
  constexpr Index analysis_bytes_per_sample = 400;
  Options run = plan_->config().run;
  const Index threads = std::min(cpu_threads(run), volume(signal().pixels));
  const Index own_bytes = kept_bytes + threads * signal().length * analysis_bytes_per_sample;
  const Index tile_bytes = least_memory(source_->storage(), plan_->spectra(), processor_);
  const MemoryBudget budget(run);
  budget.require(own_bytes + tile_bytes, "restore characterize");
  run.set("memory_mb", static_cast<double>(budget.left() - own_bytes) / mebibyte);
  plan_->fit({Processor(processor_.kind(), run), source_->storage()});
}

void Pass::run(const Visitor& visit, std::optional<Index> sample) {
  const Index traces = volume(signal().pixels);
  const double share = static_cast<double>(sample.value_or(traces)) / static_cast<double>(traces);
  plan_->restore_sources(&scratch_, monitor_);
  DiscardingSink sink;
  engine::Runner(*plan_).run(
      *source_, sink,
      {.monitor = monitor_, .scratch = &scratch_, .observer = [&](const Tile& tile) {
         visit_tile(tile, share, visit);
       }});
}

void Pass::visit_tile(const Tile& tile, double share, const Visitor& visit) const {
  const Signal& output = signal();
  const Box whole_image = Box::whole(image());
  Transforms transforms;
  Samples samples(output.length);
  for (Index number = 0; number < tile.pixels(); ++number) {
    const Shape point = tile.box.point_at(number);
    const Index sweep = output.sweep_axis ? point[*output.sweep_axis] : 0;
    const Index pixel =
        whole_image.offset_of(output.sweep_axis ? without_axis(point, *output.sweep_axis) : point);
    if (random_unit(sweep, pixel) >= share) continue;
    const float* values =
        tile.spectra + tile.spectra_box().offset_of(point) * output.length * output.parts();
    for (Index i = 0; i < output.length; ++i, values += output.parts())
      samples[i] = {values[0], output.is_complex ? values[1] : 0};
    const std::uint32_t flags = tile.flags[number] | (samples.allFinite() ? 0 : flag::not_finite);
    visit({pixel, sweep, flags, samples, transforms});
  }
}

Readings::Readings(const engine::Plan& plan, const OpenedFiles& files,
                   const std::filesystem::path& scratch_folder, Monitor monitor)
    : plan_(plan), files_(files), scratch_(scratch_folder), monitor_(std::move(monitor)) {
  recordings_.push_back({"input", files.open(config().input), plan.input()});
  // A view of a moving scene would need a path of its own.
  if (scene_moves()) return;
  const std::initializer_list<std::pair<std::string_view, std::string_view>> keys{
      {"calibration", "hot"},
      {"calibration", "cold"},
      {"ratio", "background"},
      {"phase_correction", "reference"}};
  for (const auto& [stage, key] : keys) {
    const Index found = find_stage(config().stages, stage);
    if (found < 0) continue;
    if (const Options* view = config().stages[found].options.find_source(key)) add_view(*view);
  }
}

bool Readings::has_stage(std::string_view name) const {
  return find_stage(config().stages, name) >= 0;
}

void Readings::add_view(const Options& view) {
  Recording recording{view.name(), files_.open(view), files_.describe(view)};
  const auto is_this = [&](const Recording& other) {
    return other.info.title == recording.info.title;
  };
  if (std::ranges::any_of(recordings_, is_this)) return;
  const Geometry& geometry = plan_.geometry();
  Shape& shape = recording.info.shape;
  try {
    if (shape.size() != plan_.input().shape.size()) {
      shape = geometry.fit_source(view, recording.info, geometry.pixel_shape, {geometry.samples});
      recording.source = repeat_source(recording.source, shape, shape);
    }
    // A view with fewer pixels than the input may not fit the config's maps.
    static_cast<void>(pass(recording, {"dark", "flat_field"}));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::input && error.kind() != ErrorKind::config) throw;
    warnings_.push_back(fmt::format("{} was not looked at: {}", view.name(), error.what()));
    return;
  }
  recordings_.push_back(std::move(recording));
}

Pass Readings::pass(const Recording& recording,
                    std::initializer_list<std::string_view> stages) const {
  Config derived = config();
  derived.stages.clear();
  for (const StageConfig& stage : config().stages) {
    if (std::ranges::count(stages, stage.type->name) > 0) derived.stages.push_back(stage);
  }
  if (std::ranges::count(stages, "despike") > 0 && !has_stage("despike") &&
      !recording.info.format.is_complex) {
    const Index resampling = find_stage(derived.stages, "resample_opd");
    derived.stages.insert(
        resampling < 0 ? derived.stages.end() : derived.stages.begin() + resampling,
        stage_from("despike"));
  }
  // A chain needs a stage, and this one changes no sample.
  derived.stages.push_back(stage_from("zpd: {index: 0}"));
  return {recording, derived, files_, scratch_, monitor_};
}

}  // namespace centerburst::characterize
