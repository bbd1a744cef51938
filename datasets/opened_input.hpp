#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "core/stopwatch.hpp"
#include "datasets/cube.hpp"
#include "datasets/file_state.hpp"
#include "pipeline/plan.hpp"

namespace centerburst {

/// The key that says where a source or the section `input` is: `path`, or the input's `frames` or
/// `sweeps`.
std::string_view location_key(const Options& source);
/// Its value: a file, a folder or a pattern.
std::string location_of(const Options& source);
CubeKeys keys_of(const Options& source);
/// One file, or the frames of a folder or a pattern.
std::unique_ptr<CubeReader> open_cube_of(const Options& source);

/// Whether it is a ratio's background or belongs to a calibration's views.
bool is_compared_with_input(const Options& source);
/// Whether `zpd.index` gives one ZPD for the input and all sources.
bool gives_zpd_index(const Config& config);

/// What a program that embeds the engine has beside the files.
struct Embedder {
  /// Gives null for a source that lies in a file.
  std::function<std::shared_ptr<const CubeReader>(const Options& source)> find_array = {};
  std::function<std::shared_ptr<const Callback>(const Options& stage)> find_callback = {};
  /// If set, the input is open already, and the config is as that opening has left it. Whoever
  /// opened it watches the files for changes.
  std::shared_ptr<const CubeReader> input = {};
};

/// The input and the sources of a config, each opened once.
class OpenedFiles final : public SourceCatalog {
 public:
  /// Fills in the paths and datasets that the config leaves to their defaults, and the numbers that
  /// it leaves to attributes.
  explicit OpenedFiles(Config& config, Embedder embedder = {});

  [[nodiscard]] const CubeReader& input() const { return *input_; }

  /// Every file that is read, in the order in which the config needs them. A folder or a pattern
  /// stands for its frames.
  [[nodiscard]] const std::vector<std::filesystem::path>& paths() const { return paths_; }

  /// Of one of those, when it was opened.
  [[nodiscard]] const FileState& state_of(const std::filesystem::path& path) const {
    return states_.at(path);
  }
  /// Throws an error of the input if one has changed since.
  void require_unchanged() const;

  /// Whether CubeInfo says so of any.
  [[nodiscard]] bool any_was_misread() const;

  /// `source` may also be the section `input`.
  [[nodiscard]] const CubeReader& cube(const Options& source) const;
  [[nodiscard]] std::shared_ptr<const Source> open(const Options& source) const override;
  [[nodiscard]] std::string title(const Options& source) const override;
  [[nodiscard]] std::shared_ptr<const Callback> callback(const Options& stage) const override;
  [[nodiscard]] std::vector<double> wavenumbers(const Options& source) const override;
  [[nodiscard]] bool has_sweep_axis(const Options& source) const override;

 private:
  const CubeReader& add(Options& source, const std::shared_ptr<const CubeReader>& cube);

  Embedder embedder_;
  /// By path and dataset.
  std::map<std::pair<std::string, std::string>, std::shared_ptr<const CubeReader>> cubes_;
  std::vector<std::filesystem::path> paths_;
  std::map<std::filesystem::path, FileState> states_;
  const CubeReader* input_;
};

/// Binds a config's stages to its files.
std::shared_ptr<engine::Plan> plan_files(const Config& config, const OpenedFiles& files);

/// A config with its files opened and its stages bound. Nothing has been written for it.
struct OpenedInput {
  /// May give the plan of an earlier input that is just like this one.
  using PlanMaker = std::function<std::shared_ptr<engine::Plan>(const Config&, const OpenedFiles&)>;

  explicit OpenedInput(Config given, const PlanMaker& make_plan = plan_files,
                       Embedder embedder = {})
      : config(std::move(given)),
        files(config, std::move(embedder)),
        plan(make_plan(config, files)) {}

  /// A run's time counts from here, since planning can take seconds.
  Stopwatch since_opening;
  Config config;
  OpenedFiles files;
  std::shared_ptr<engine::Plan> plan;
};

}  // namespace centerburst
