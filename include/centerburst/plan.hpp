#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "centerburst/check.hpp"
#include "centerburst/recipe.hpp"
#include "centerburst/validation.hpp"

namespace centerburst {

struct PlanState;

/// What a plan gives. The arrays are those of an output file of `restore`.
struct Products {
  /// Float32, real or complex: the pixels' axes, then `axis`.
  Layout spectra;
  /// Uint32, for each pixel.
  Layout flags;
  /// Int32, for each pixel and sweep, if a stage finds it.
  std::optional<Layout> zpd;
  /// Float32, with `write_noise` and `write_phase`.
  std::optional<Layout> noise;
  std::optional<Layout> phase;

  /// Such as "absorbance", with its units.
  std::string quantity;
  std::string units;
  /// "wavenumber", "wavelength", "opd" or "lag".
  std::string axis_name;
  std::string axis_unit;
  std::vector<double> axis;
  /// The last axis of `phase`, in cm-1.
  std::vector<double> phase_axis;
  /// Two for each frame, if the plan follows an uneven path.
  std::vector<double> offsets;

  /// Float32, with `write_uncertainty`.
  std::optional<Layout> uncertainty;
  /// Float32, one for each sweep of the input, if a stage aligns them.
  std::optional<Layout> slips;
  /// In radians, one for each frame of `offsets` if the scene turns.
  std::vector<double> rotations;
};

/// A recipe made ready for inputs of one layout, with its sources restored. Every mistake in the
/// recipe surfaces here. It never changes, so threads may share it, and copies are cheap.
class CENTERBURST_API Plan {
 public:
  Plan(const Recipe& recipe, const Layout& input, const Execution& execution = {});
  /// Its sources and its runs are compared with the reference, within the config's `run.tolerance`.
  Plan(const Recipe& recipe, const Layout& input, const Execution& execution, Validate validate);
  // Without moves, no plan is ever empty.
  Plan(const Plan&) = default;
  Plan& operator=(const Plan&) = default;

  [[nodiscard]] const Layout& input() const;
  [[nodiscard]] const Products& products() const;
  /// The config with every default and implied stage.
  [[nodiscard]] std::string config() const;
  /// The stages' advice for pixels whose ZPD lies at that sample. Runner::warnings has it too.
  [[nodiscard]] std::vector<std::string> warnings(std::int64_t zpd) const;

 private:
  friend class Runner;
  std::shared_ptr<const PlanState> state_;
};

/// Where a run's results go. Each has the layout that Products gives. The others may be left out.
struct [[gnu::abi_tag("v2")]] Results {
  Array spectra;
  std::optional<Array> zpd = {};
  std::optional<Array> flags = {};
  std::optional<Array> noise = {};
  std::optional<Array> phase = {};
  std::optional<Array> uncertainty = {};
  std::optional<Array> slips = {};
};

struct RunOptions {
  /// For device memory.
  CudaStream stream = nullptr;
  /// For host memory. It is told the fraction that is done, on the thread that called `run`. If it
  /// returns false, `run` soon throws an Error of the kind `cancelled`.
  std::function<bool(double)> on_progress = {};
};

/// The workspace for running a plan, for one thread and one stream at a time.
class CENTERBURST_API Runner {
 public:
  /// All arrays of its runs lie in that kind of memory. `device` needs the cuda backend.
  explicit Runner(const Plan& plan, Memory memory = Memory::host);
  Runner(Runner&&) noexcept;
  Runner& operator=(Runner&&) noexcept;
  ~Runner();

  /// With host memory it returns when the results are there. With device memory it only adds work
  /// to the stream, which a CUDA graph can capture. No two arrays may overlap. It allocates
  /// nothing, unless the backend is `reference`. A plan that validates does allocate, and waits.
  /// So does one with `run.on_warning: fail`, which throws an Error of the kind `check`.
  void run(const ConstArray& input, const Results& results, const RunOptions& options = {});

  /// Of the plan's sources and the last run.
  [[nodiscard]] Validation validation() const;

  /// What `restore` would warn of, for the same. With device memory it waits for the GPU.
  [[nodiscard]] std::vector<std::string> warnings() const;
  /// The same goes for these. Those that need the sample are skipped unless the plan validates.
  [[nodiscard]] std::vector<Check> checks() const;

 private:
  struct CENTERBURST_PRIVATE State;
  std::unique_ptr<State> state_;
};

}  // namespace centerburst
