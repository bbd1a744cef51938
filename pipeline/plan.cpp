#include "pipeline/plan.hpp"

#include <algorithm>

#include "pipeline/checks/blackbodies.hpp"
#include "pipeline/checks/verdicts.hpp"
#include "pipeline/motion/registration.hpp"
#include "pipeline/runner.hpp"
#include "pipeline/validator.hpp"
#include "stages/inherited_flags.hpp"

namespace centerburst::engine {
namespace {

std::string explain_empty_result(const Config& config) {
  std::string text = "every value of the result is NaN.";
  for (const auto& [type, options] : config.stages) {
    if (!type->gives_nan_if.empty())
      text += fmt::format(" {} does that if {}.", type->name, type->gives_nan_if);
  }
  return text;
}

}  // namespace

Plan::Plan(Config config, ArrayInfo input, const SourceCatalog& sources)
    : config_(std::move(config)), input_(std::move(input)), chains_(config_, input_, sources) {}

void Plan::measure_motion(const Source& frames, const SourceCatalog& sources,
                          const Processor& processor, const Monitor& monitor) {
  if (!pending_motion()) return;
  const MemoryBudget budget(config_.run, chains_.reserved_bytes);
  budget.require(frames.storage().scratch_bytes, "unpacking one chunk of the input",
                 memory_allowance(config_, geometry()) + frames.storage().scratch_bytes);
  adopt_motion(register_frames(chains_, frames, processor, budget.left(), monitor), sources);
}

void Plan::adopt_motion(std::shared_ptr<const Motion> motion, const SourceCatalog& sources) {
  measured_motion_ = std::move(motion);
  chains_ = ChainSet(config_, input_, sources, measured_motion_);
}

void Plan::fit(Resources resources) {
  setups_.clear();
  resources_ = std::move(resources);
  const Options& run = processor().run();
  validate_ = validation_mode(run);
  for (Chain& chain : chains_.results) chain.program.passes = run.get<Index>("fft_passes");
  if (has_restored_) {
    for (const Chain& chain : results()) set_up(chain);
    for (Table& table : tables_) share_with_gpu(table);
    return;
  }
  place_tables();
  for (const Chain* chain : all_chains()) set_up(*chain);
}

void Plan::fit_once(Resources resources) {
  const std::scoped_lock lock(fitting_);
  if (is_fitted_) return;
  fit(std::move(resources));
  is_fitted_ = true;
}

void Plan::place_tables() {
  is_spilled_.assign(chains_.tables.size(), false);
  table_bytes_ = 0;
  if (is_for_arrays()) return budget().require(0, "what the stages keep");
  // The hungriest chain decides, so that a refusal names a budget that serves all.
  const std::vector<const Chain*> chains = all_chains();
  const auto least_for = [&](const Chain* chain) {
    return least_memory(storage_for(*chain), *chain, processor());
  };
  const Chain* hungriest = std::ranges::max(chains, {}, least_for);
  const Index left = budget().left();
  Index room = std::min(left / 4, left - least_for(hungriest));
  // In exploring, a table without room is made again for every image, beside the chain that uses
  // it.
  if (resources_->use == Use::exploring)
    room = std::max(room, std::min(left / 4 * 3, left - std::ssize(chains) * least_for(hungriest)));
  for (const TableOrigin& table : chains_.tables) {
    const Index bytes = Table::bytes(table.layout);
    is_spilled_[table.layout.number] = table_bytes_ + bytes > room;
    if (!is_spilled_[table.layout.number]) table_bytes_ += bytes;
  }
  set_up(*hungriest);
}

void Plan::set_up(const Chain& chain) {
  // Every rank makes all tables, once for all inputs.
  const Index ranks = chain.makes_table ? 1 : resources_->ranks;
  const Index inputs = chain.makes_table ? 1 : resources_->inputs;
  const Shape pixels =
      &chain == &spectra() ? resources_->extent.value_or(chain.output.pixels) : chain.output.pixels;
  setups_[&chain] = {pixels,
                     is_for_arrays()
                         ? tile_resident(chain, processor(), pixels, resources_->use)
                         : tile_stored(storage_for(chain), geometry(), chain, processor(),
                                       budget_for_tiles(), ranks, resources_->use),
                     sample_of_pixels(volume(pixels), chain.program.inputs_per_pixel() * inputs),
                     std::make_unique<Lazy<std::unique_ptr<Backend>>>(
                         [this, &chain] { return processor().make_backend(chain); })};
}

MemoryBudget Plan::budget_for_tiles() const {
  if (resources_->use != Use::exploring) return budget();
  // A worker has one of its own for each source whose table has no room.
  const auto workers = 1 + std::ranges::count_if(chains_.tables, [&](const TableOrigin& table) {
                         return table.chain && is_spilled_[table.layout.number];
                       });
  const Index for_sources = budget().left() - budget().left() / workers;
  return MemoryBudget(processor().run(), chains_.reserved_bytes + table_bytes_ + for_sources);
}

Storage Plan::storage_for(const Chain& chain) const {
  if (chain.source) return chain.source->storage();
  Storage storage = resources_->input;
  // That one input can be mapped says nothing of the others.
  if (resources_->inputs > 1) storage.mapping.reset();
  return storage;
}

void Plan::adopt_verdicts(AllVerdicts verdicts) {
  source_surveys_ = std::make_unique<const SourceSurveys>(chains_, std::move(verdicts));
  has_adopted_verdicts_ = true;
}

void Plan::restore_sources(const Scratch* scratch, const Monitor& monitor) {
  const std::scoped_lock lock(restoring_);
  if (failure_) std::rethrow_exception(failure_);
  if (has_restored_) return;
  try {
    make_tables(scratch, monitor);
    has_restored_ = true;
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
}

void Plan::make_tables(const Scratch* scratch, const Monitor& monitor) {
  Index spilled_bytes = 0;
  for (const TableOrigin& origin : chains_.tables) {
    const bool is_spilled = is_spilled_[origin.layout.number];
    tables_.emplace_back(origin.layout, is_spilled ? scratch : nullptr);
    if (is_spilled) spilled_bytes += Table::bytes(origin.layout);
  }
  if (spilled_bytes > 0) scratch->require_room_for_tables(spilled_bytes);

  // The surveys need the maps, and the sources need the surveys.
  for (TableOrigin& origin : chains_.tables) {
    if (!origin.map && !origin.computed) continue;
    fill_map(origin, geometry(), scratch, monitor, tables_[origin.layout.number]);
    share_with_gpu(tables_[origin.layout.number]);
    // A caller's array need not outlive the making of the plan.
    origin.map.reset();
  }
  const auto read_rows = [&](Index table, const Box& pixels, std::byte* rows) {
    tables_[table].read(pixels, rows);
  };
  if (!has_adopted_verdicts_)
    source_surveys_ = std::make_unique<const SourceSurveys>(chains_, processor(), read_rows);
  sources_checks_ += source_surveys_->checks();
  for (SweepArray& array : chains_.arrays) {
    if (array.survey) array.survey->source.reset();
  }
  for (TableOrigin& origin : chains_.tables) {
    if (!origin.chain) continue;
    restore_source(origin, scratch, monitor);
    // And the table of its flags.
    for (const Index number : {origin.layout.number, origin.layout.number + 1})
      share_with_gpu(tables_[number]);
  }
  check_views(read_rows);
  // The reference reads the host's copy, and so does a runner's survey.
  if (!is_for_arrays() || processor().kind() != BackendKind::cuda || validate_ != Validate::none)
    return;
  const std::optional<Chain>& survey = chains_.arrays.front().survey;
  for (Index number = 0; number < std::ssize(tables_); ++number) {
    if (!survey || std::ranges::count(survey->program.tables, number, &TableLayout::number) == 0)
      tables_[number].release_host_copy();
  }
}

void Plan::restore_source(TableOrigin& origin, const Scratch* scratch, const Monitor& monitor) {
  Chain& chain = *origin.chain;
  TableSink sink(tables_, origin);
  run_and_check(chain, sink, {.monitor = monitor, .scratch = scratch});
  // The entry stays, since other threads may be looking for theirs.
  setups_.at(&chain).backend.reset();
  chain.source.reset();
}

void Plan::run_and_check(const Chain& source, Sink& sink, const RunSettings& settings) {
  Runner runner(*this);
  const Tally tally = runner.run_source(source, sink, settings);
  sources_checks_ += check_chain(source, tally.census, runner.notes());
  sources_validation_.include(tally.validation);
  // A source that gives the ZPD too is reported once, as its spectra are.
  sources_flags_[source.subject] = tally.flagged;
  if (source.output.is_spectrum() && !source.output.is_phase_segment)
    sources_censuses_[source.subject] = tally.census;
}

void Plan::check_views(TableReader read_rows) {
  constexpr Index blackbody_pixels = 32;
  check_blackbodies(config_, spectra(), blackbody_pixels, read_rows, sources_checks_);
}

void Plan::share_with_gpu(Table& table) const {
  const bool stays = is_for_arrays() || resources_->use == Use::exploring;
  if (!stays || processor().kind() != BackendKind::cuda) return;
  processor().make_current();
  table.copy_to_device();
}

Index Plan::surveyed_sweeps() const {
  const std::optional<Chain>& survey = chains_.arrays.front().survey;
  return survey ? survey->output.sweeps() : 0;
}

bool Plan::records_slips() const {
  const survey::Tasks& tasks = chains_.arrays.front().tasks;
  return tasks.finds_slips || tasks.finds_shifts;
}

Digest Plan::empty_digest() const {
  return {std::ssize(setup(spectra()).sample), surveyed_sweeps()};
}

const Chain* Plan::find_result(Part part) const {
  const auto found = std::ranges::find(results(), part, &Chain::part);
  return found != results().end() ? &*found : nullptr;
}

std::vector<const Chain*> Plan::all_chains() const {
  std::vector<const Chain*> chains;
  for (const Chain& chain : results()) chains.push_back(&chain);
  for (const TableOrigin& table : chains_.tables) {
    if (table.chain) chains.push_back(&*table.chain);
  }
  return chains;
}

MemoryBudget Plan::budget() const {
  return MemoryBudget(processor().run(), chains_.reserved_bytes + table_bytes_);
}

Index Plan::memory_bytes() const {
  Index most = 0;
  for (const Chain& chain : results()) most = std::max(most, setup(chain).tiling.bytes);
  return chains_.reserved_bytes + table_bytes_ + most;
}

Index Plan::spare_bytes() const {
  return budget_for_tiles().left() - (memory_bytes() - chains_.reserved_bytes - table_bytes_);
}

CheckList Plan::checks(const Digest& digest, const Census& census, const SampleNotes& notes) const {
  CheckList checks;
  for (const auto& [source, flagged] : sources_flags_) {
    // Dark pixels are ordinary, and a check tells of too many. The others are the user's own wish.
    constexpr std::uint32_t telling = ~(flag::no_burst | flag::masked | flag::sweep_rejected);
    if (const std::string flags = flagged.describe(telling); !flags.empty()) {
      checks.advise(fmt::format("{} has flagged pixels: {}.", source, flags),
                    {.flags = flags_to_pass_on(flagged.present() & telling) | flag::replaced});
    }
  }
  checks.add_at_least("any_value", digest.has_value() ? 1 : 0, 1,
                      [&] { return explain_empty_result(config_); });
  checks.point_at({.flags = flag::not_finite | flag::undefined});
  if (const auto zpd = digest.typical_zpd()) {
    for (std::string& advice : spectra().warnings(*zpd)) checks.advise(std::move(advice));
    check_short_wing(digest.verdicts, *zpd, spectra().program.even_samples, checks);
  }
  for (const auto& [source, own] : sources_censuses_)
    compare_wings(spectra(), census, source, own, checks);
  checks += check_chain(spectra(), census, notes);
  checks += check_verdicts("", chains_.arrays.front().tasks, digest.verdicts);
  checks += sources_checks_;
  return checks;
}

bool Plan::stops_at_failed_check() const {
  return processor().run().get<std::string>("on_warning") == "fail";
}

Validation Plan::validation(ValidationTally run) const {
  run.include(sources_validation_);
  return {validate_,
          run.pixels,
          run.noise_pixels,
          run.other_pixels,
          run.undetermined_bins,
          run.largest_error,
          processor().run().get<double>("tolerance")};
}

}  // namespace centerburst::engine
