#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "core/stopwatch.hpp"
#include "datasets/cube.hpp"
#include "pipeline/job/monitor.hpp"
#include "pipeline/job_plan.hpp"

namespace centerburst {

/// The input and the sources of a config, each opened once.
class OpenedCubes final : public SourceCatalog {
 public:
  /// Fills in the paths and datasets that the config leaves to their defaults.
  explicit OpenedCubes(Config& config);

  [[nodiscard]] const CubeReader& input() const { return *input_; }
  /// `source` may also be the section `input`.
  [[nodiscard]] const CubeReader& at(const Options& source) const;
  /// The feed's array, repeated as it says.
  [[nodiscard]] std::unique_ptr<CubeReader> open(const Feed& feed) const;
  /// Every file that is read, in the order in which the config needs them.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }

  [[nodiscard]] ArrayInfo describe(const Options& source) const override;
  [[nodiscard]] std::vector<double> read_values(const Options& source) const override;
  [[nodiscard]] std::shared_ptr<const Callback> callback(const Options& stage) const override;

 private:
  const CubeReader& add(Options& source);

  /// By path and dataset.
  std::map<std::pair<std::string, std::string>, std::unique_ptr<CubeReader>> cubes_;
  std::vector<std::filesystem::path> files_;
  const CubeReader* input_;
};

/// A config with its files opened and its work planned. Nothing has been written for it.
struct OpenedInput {
  /// May give the plan of an earlier input that is just like this one.
  using PlanLookup = std::function<const JobPlan*(const Config&, const OpenedCubes&)>;

  explicit OpenedInput(Config given, const PlanLookup& known_plan = {});

  /// If the plan waits for the scene's motion, reads the frames and completes it.
  void measure_motion(const Monitor& monitor, BackendKind backend);

  /// A run's time counts from here, since planning can take seconds.
  Stopwatch since_opening;
  Config config;
  OpenedCubes cubes;
  JobPlan plan;
};

/// A box of a cube, with two numbers for each complex value.
std::vector<double> read_as_doubles(const CubeReader& cube, const Box& box);

}  // namespace centerburst
