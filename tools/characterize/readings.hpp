#pragma once

#include <functional>
#include <initializer_list>

#include "centerburst/flags.hpp"
#include "datasets/file_scratch.hpp"
#include "datasets/opened_input.hpp"
#include "tools/characterize/trace.hpp"

namespace centerburst::characterize {

/// A cube of interferograms: the input, a background, a phase reference or a blackbody.
struct Recording {
  /// The config's key.
  std::string name;
  /// With the input's axes.
  std::shared_ptr<const Source> source;
  ArrayInfo info;
};

/// One interferogram on its way through a Pass.
struct Trace {
  /// Its place in the image, row-major.
  Index pixel;
  Index sweep;
  std::uint32_t flags;
  const Samples& samples;
  Transforms& transforms;
};

/// A recording bound to some stages on interferograms, which the engine streams.
class Pass {
 public:
  using Visitor = std::function<void(const Trace&)>;

  Pass(const Recording& recording, const Config& config, const OpenedFiles& files,
       const Scratch& scratch, const Monitor& monitor);

  /// What the stages give.
  [[nodiscard]] const Signal& signal() const { return plan_->spectra().output; }
  /// The pixel axes without the sweeps'.
  [[nodiscard]] Shape image() const;
  [[nodiscard]] Index sweeps() const;

  /// Fits the tiles to what is left of `run.memory_mb` if the caller holds so much. It comes first.
  void reserve(Index kept_bytes);

  /// Visits all traces, on several threads at once. With `sample`, it visits about so many from all
  /// over the recording, and always the same.
  void run(const Visitor& visit, std::optional<Index> sample = {});

 private:
  void visit_tile(const Tile& tile, double share, const Visitor& visit) const;

  std::shared_ptr<const Source> source_;
  const Scratch& scratch_;
  const Monitor& monitor_;
  std::unique_ptr<engine::Plan> plan_;
  Processor processor_;
};

/// The interferograms that a config names, as the detector gave them.
class Readings {
 public:
  /// `plan` and `files` must outlive this. What does not fit the memory budget goes to
  /// `scratch_folder`.
  Readings(const engine::Plan& plan, const OpenedFiles& files,
           const std::filesystem::path& scratch_folder, Monitor monitor);

  [[nodiscard]] const Config& config() const { return plan_.config(); }
  [[nodiscard]] bool has_stage(std::string_view name) const;
  /// Whether the scene moves over the detector during a scan.
  [[nodiscard]] bool scene_moves() const { return has_stage("assemble") || has_stage("steady"); }

  /// The input, and then the views.
  [[nodiscard]] const std::vector<Recording>& recordings() const { return recordings_; }
  /// Why any view is not among them.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// Through those of the `stages` that the config has. With `despike` among them, real samples
  /// are despiked whether it has that or not.
  [[nodiscard]] Pass pass(const Recording& recording,
                          std::initializer_list<std::string_view> stages) const;

 private:
  void add_view(const Options& view);

  const engine::Plan& plan_;
  const OpenedFiles& files_;
  FileScratch scratch_;
  Monitor monitor_;
  std::vector<Recording> recordings_;
  std::vector<std::string> warnings_;
};

}  // namespace centerburst::characterize
