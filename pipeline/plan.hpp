#pragma once

#include <map>
#include <mutex>

#include "core/lazy.hpp"
#include "pipeline/chain_set.hpp"
#include "pipeline/checks/notes.hpp"
#include "pipeline/digest.hpp"
#include "pipeline/processor.hpp"
#include "pipeline/survey/source_surveys.hpp"
#include "pipeline/tables.hpp"
#include "pipeline/tally.hpp"
#include "pipeline/tiling.hpp"

namespace centerburst::engine {

struct RunSettings;

/// What a plan is fitted to.
struct Resources {
  Processor processor;
  /// How the inputs are stored. Arrays in memory need no budget, and keep their tables on the GPU.
  Storage input;
  /// The ranks that share each input, and the inputs that share one sample of validation.
  Index ranks = 1;
  Index inputs = 1;
  /// If set, runs cover the spectra only up to this extent.
  std::optional<Shape> extent = {};
  Use use = Use::arrays;
};

/// How a fitted plan runs one of its chains.
struct ChainSetup {
  /// The output pixels that a run covers.
  Shape pixels;
  Tiling tiling;
  /// The numbers of the pixels that validation and the warnings look at, ascending.
  std::vector<Index> sample;
  /// Made on first use, since a dry run needs none.
  std::unique_ptr<Lazy<std::unique_ptr<Backend>>> backend;
};

/// A config made ready for inputs of one shape and type. It is set up in this order:
///
///   1. the constructor binds the stages, and reads no samples;
///   2. `measure_motion`, if that is pending;
///   3. `fit` chooses the tiles for a processor;
///   4. `restore_sources` surveys the sources, and makes the tables.
///
/// After that it never changes, and any number of Runners may share it. For Use::exploring,
/// `begin_exploring` takes the place of the last step.
class Plan {
 public:
  Plan(Config config, ArrayInfo input, const SourceCatalog& sources);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  /// Reads the frames, and binds the stages again with their offsets.
  void measure_motion(const Source& frames, const SourceCatalog& sources,
                      const Processor& processor, const Monitor& monitor = {});
  /// In place of that: what another plan has measured in the same frames, by the same stages.
  void adopt_motion(std::shared_ptr<const Motion> motion, const SourceCatalog& sources);
  [[nodiscard]] const std::shared_ptr<const Motion>& measured_motion() const {
    return measured_motion_;
  }

  /// Refuses a budget that is too small, and starts no work. A study may fit a plan again, to
  /// another processor or `run.fft_passes`, while it has no Runner; the tables stay.
  void fit(Resources resources);
  /// For threads that share the plan. Only the first call that succeeds works.
  void fit_once(Resources resources);

  /// For a block of a larger cube, before its sources are restored: what survey_whole_cube has
  /// decided, which takes the place of all its own surveys.
  void adopt_verdicts(AllVerdicts verdicts);

  /// Only the first call works. Others wait for it, and throw what it has thrown. Stored sources
  /// need `scratch`.
  void restore_sources(const Scratch* scratch = nullptr, const Monitor& monitor = {});

  /// Surveys the input and the sources. From then on each tile makes the rows of the tables that it
  /// needs. One thread at a time may call the next two while Runners restore boxes.
  void begin_exploring(const Source& input, const Monitor& monitor);
  /// Those that have room in the budget.
  void fill_tables(const Monitor& monitor);
  /// Validates and checks the sources, as `restore_sources` does on its way.
  void check_sources(const Monitor& monitor);

  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] const ArrayInfo& input() const { return input_; }
  [[nodiscard]] const Geometry& geometry() const { return chains_.geometry; }
  [[nodiscard]] const std::optional<MotionRequest>& pending_motion() const {
    return chains_.pending_motion;
  }

  /// The chain of the spectra, and then any for the noise, the phase and the uncertainty.
  [[nodiscard]] const std::deque<Chain>& results() const { return chains_.results; }
  [[nodiscard]] const Chain& spectra() const { return results().front(); }
  /// Null if there is no such result.
  [[nodiscard]] const Chain* find_result(Part part) const;
  /// Those of the sources too.
  [[nodiscard]] std::vector<const Chain*> all_chains() const;
  /// By their numbers.
  [[nodiscard]] const std::deque<TableOrigin>& table_origins() const { return chains_.tables; }
  [[nodiscard]] bool has_tables() const { return !chains_.tables.empty(); }
  [[nodiscard]] const ChainSet& chains() const { return chains_; }
  /// Those of the input if it has a survey, and else 0.
  [[nodiscard]] Index surveyed_sweeps() const;
  /// Whether each run surveys its input.
  [[nodiscard]] bool surveys_input() const {
    return surveyed_sweeps() > 0 && !has_adopted_verdicts_;
  }
  /// Whether a run gives the slip of each of them.
  [[nodiscard]] bool records_slips() const;

  // Once it is fitted.

  [[nodiscard]] const Processor& processor() const { return resources_->processor; }
  [[nodiscard]] bool is_for_arrays() const { return resources_->input.is_resident; }
  [[nodiscard]] Validate validate() const { return validate_; }
  [[nodiscard]] const ChainSetup& setup(const Chain& chain) const { return setups_.at(&chain); }
  [[nodiscard]] const Backend& backend(const Chain& chain) const {
    return *setup(chain).backend->get();
  }
  /// That of no run.
  [[nodiscard]] Digest empty_digest() const;
  /// What the tables and the stages leave of `run.memory_mb`.
  [[nodiscard]] MemoryBudget budget() const;
  /// The most that a run takes of `run.memory_mb`.
  [[nodiscard]] Index memory_bytes() const;
  /// What it leaves.
  [[nodiscard]] Index spare_bytes() const;

  // Once its sources are restored.

  [[nodiscard]] const Table& table(Index number) const { return tables_[number]; }
  [[nodiscard]] const SourceSurveys& source_surveys() const { return *source_surveys_; }

  /// The checks and warnings of the sources, and of a run that has left these.
  [[nodiscard]] CheckList checks(const Digest& digest, const Census& census,
                                 const SampleNotes& notes) const;
  /// `run.on_warning`.
  [[nodiscard]] bool stops_at_failed_check() const;
  /// What was validated of the sources, and in a run with this tally.
  [[nodiscard]] Validation validation(ValidationTally run) const;

 private:
  /// Keeps those tables in memory that leave the chains enough of the budget.
  void place_tables();
  void set_up(const Chain& chain);
  void make_tables(const Scratch* scratch, const Monitor& monitor);
  void restore_source(TableOrigin& origin, const Scratch* scratch, const Monitor& monitor);
  void run_and_check(const Chain& source, Sink& sink, const RunSettings& settings);
  void check_views(TableReader read_rows);
  void share_with_gpu(Table& table) const;
  [[nodiscard]] MemoryBudget budget_for_tiles() const;
  [[nodiscard]] Storage storage_for(const Chain& chain) const;

  Config config_;
  ArrayInfo input_;
  ChainSet chains_;
  std::shared_ptr<const Motion> measured_motion_;

  std::mutex fitting_;
  bool is_fitted_ = false;
  std::optional<Resources> resources_;
  Validate validate_ = Validate::none;
  std::map<const Chain*, ChainSetup> setups_;
  /// For each table, and what those in memory take.
  std::vector<bool> is_spilled_;
  Index table_bytes_ = 0;

  std::mutex restoring_;
  bool has_restored_ = false;
  std::exception_ptr failure_;
  std::deque<Table> tables_;
  std::unique_ptr<const SourceSurveys> source_surveys_;
  bool has_adopted_verdicts_ = false;
  ValidationTally sources_validation_;
  CheckList sources_checks_;
  /// By the sources' names.
  std::map<std::string, FlagCounts> sources_flags_;
  /// Of those whose spectra have the input's window.
  std::map<std::string, Census> sources_censuses_;
};

}  // namespace centerburst::engine
