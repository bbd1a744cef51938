#include "tools/view/restored_cube.hpp"

#include "datasets/file_checks.hpp"
#include "tools/view/pixel_trace.hpp"
#include "tools/view/suspect_finder.hpp"

namespace centerburst::view {
namespace {

class RestoredTiles final : public ResultTiles {
 public:
  RestoredTiles(const OpenedInput& input, const GrantedFiles& files, Part part)
      : input_(input), files_(files), chain_(*input.plan->find_result(part)) {}

  [[nodiscard]] Shape tile() const override { return input_.plan->setup(chain_).tiling.tile; }

  void visit(const BoxList& boxes, const Monitor& monitor, const Visitor& visitor) const override {
    engine::Runner(*input_.plan)
        .run_boxes(
            chain_, input_.files.input(), boxes,
            [&](const Tile& tile) { visitor(ResultTile::of(chain_, tile)); }, monitor);
    files_.require_unchanged_for(input_.config);
  }

 private:
  const OpenedInput& input_;
  const GrantedFiles& files_;
  const Chain& chain_;
};

/// Has the spectra computed, for the sake of their checks, and drops them.
class DroppingSink final : public Sink {
 public:
  [[nodiscard]] bool wants(Part part) const override { return part == Part::spectra; }
  void write(Part /*part*/, const Box& /*pixels*/, const void* /*values*/) override {}
};

}  // namespace

RestoredCube::RestoredCube(std::unique_ptr<const OpenedInput> input, BackendKind backend,
                           GrantedFiles& files, const Monitor& monitor)
    : input_(std::move(input)), files_(files), facts_(ResultFacts::of(*input_)) {
  plan_.fit({.processor = {backend, plan_.config().run},
             .input = input_->files.input().storage(),
             .use = Use::exploring});
  plan_.begin_exploring(input_->files.input(), monitor);
}

std::vector<Json::Member> RestoredCube::particulars() const {
  std::vector<Json> stages;
  for (const StageConfig& stage : input_->config.stages) stages.emplace_back(stage.type->name);
  const Program& program = plan_.spectra().program;
  return {{"stages", Json::array(stages)},
          {"samples", program.even_samples},
          {"sweeps", facts_.is_averaged ? program.sweeps : 1}};
}

std::unique_ptr<const ResultTiles> RestoredCube::few_tiles() const {
  return std::make_unique<RestoredTiles>(*input_, files_, Part::spectra);
}

Json RestoredCube::trace(const Shape& position, Index sweep, Payload& payload) const {
  const Chain& chain = plan_.spectra();
  if (chain.reads_spectra() || chain.reference_bytes() > plan_.budget().left()) return {};
  Json trace;
  engine::Runner(plan_).run_boxes(
      chain, input_->files.input(), BoxList::of_pixels({position}),
      [&](const Tile& tile) { trace = trace_pixel(plan_, tile, sweep, payload); }, {});
  return trace;
}

void RestoredCube::prepare(const Monitor& monitor) {
  files_.fill(cpu_threads(plan_.config().run), plan_.budget().left(), monitor);
  plan_.fill_tables(monitor);
  files_.require_unchanged_for(input_->config);
}

std::unique_ptr<const ResultTiles> RestoredCube::all_tiles(Part part, const Monitor& monitor) {
  prepare(monitor);
  if (const HeldArray* input = input_on_gpu(); input != nullptr && !kept_[part].values)
    restore_on_gpu(part, *input);
  if (!kept_[part].values) return std::make_unique<RestoredTiles>(*input_, files_, part);
  return std::make_unique<ResultArrays>(kept_[part], facts_.pixels, cpu_threads(plan_.config().run),
                                        plan_.setup(plan_.spectra()).tiling.bytes);
}

ResultArrays::Arrays RestoredCube::allocate(Part part, Memory memory, ArraySink& sink) const {
  const auto add = [&](Part own, const Shape& pixels, SampleType type, Index length) {
    const SampleFormat format{type};
    auto array =
        std::make_shared<HeldArray>(with_axis(pixels, std::ssize(pixels), length), format, memory);
    sink.add(own, array->data(), pixels, length * format.bytes());
    return array;
  };
  ResultArrays::Arrays arrays{add(part, facts_.pixels, SampleType::float32, facts_.floats(part)),
                              nullptr, nullptr};
  if (part != Part::spectra) return arrays;
  arrays.flags = add(Part::flags, facts_.pixels, SampleType::uint32, 1);
  if (facts_.has[Part::zpd]) {
    arrays.zpds = add(Part::zpd, plan_.spectra().own_zpds(Box::whole(facts_.pixels)).extent,
                      SampleType::int32, 1);
  }
  return arrays;
}

/// Null unless all tables are there too.
const HeldArray* RestoredCube::input_on_gpu() const {
  const HeldCopy* copy = files_.arrays().front().cube->copy();
  if (is_gpu_full_ || copy == nullptr || copy->array().memory() != Memory::device) return nullptr;
  for (const TableOrigin& origin : plan_.table_origins()) {
    if (!plan_.table(origin.layout.number).whole(Memory::device)) return nullptr;
  }
  return &copy->array();
}

void RestoredCube::restore_on_gpu(Part part, const HeldArray& input) try {
  input.make_current();
  ArraySink sink;
  ResultArrays::Arrays arrays = allocate(part, Memory::device, sink);
  engine::Runner runner(plan_, Memory::device);
  runner.run(input.in_place(), sink, {.validates = false});
  cuda::wait_for(nullptr);
  kept_[part] = std::move(arrays);
} catch (const DeviceMemoryError&) {
  is_gpu_full_ = true;
}

Json RestoredCube::check(const Monitor& monitor) {
  if (findings_) return *findings_;
  prepare(monitor);
  plan_.check_sources(monitor);

  const Chain& chain = plan_.spectra();
  const Index result_bytes =
      volume(facts_.pixels) *
      (chain.program.output_bytes() + (1 + chain.program.sweeps) * size_of<std::int32_t>);
  const bool keeps = !kept_[Part::spectra].values && result_bytes <= plan_.spare_bytes();
  ArraySink keeping;
  DroppingSink dropping;
  ResultArrays::Arrays arrays;
  if (keeps) arrays = allocate(Part::spectra, Memory::host, keeping);
  const Monitor checking{[&](std::string_view /*activity*/, double fraction) {
                           monitor.on_progress("checking", fraction);
                         },
                         monitor.cancelled};
  SuspectFinder finder(facts_.pixels);
  engine::Runner runner(plan_);
  runner.run(input_->files.input(), keeps ? static_cast<Sink&>(keeping) : dropping,
             {.monitor = checking,
              .observer = [&](const Tile& tile) { finder.observe(ResultTile::of(chain, tile)); }});
  files_.require_unchanged_for(input_->config);
  if (keeps) kept_[Part::spectra] = std::move(arrays);

  CheckList checks = runner.checks();
  checks += check_files(*input_, {});
  const std::optional<Index> zpd = runner.digest().typical_zpd();
  const bool has_resolution = zpd && chain.output.is_spectrum() && !chain.reads_spectra();
  return findings_.emplace(
      Json::object({{"warnings", finder.describe_warnings(checks)},
                    {"checks", checks.to_json()},
                    {"validation", to_json(runner.validation())},
                    {"flagged", runner.tally().flagged.to_json()},
                    {"resolution", has_resolution ? Json(chain.resolution(*zpd)) : Json()}}));
}

}  // namespace centerburst::view
