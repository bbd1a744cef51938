// The subject of a config: its files, and the cubes of the two latest recipes.

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

#include "centerburst/version.hpp"
#include "datasets/file_sink.hpp"
#include "datasets/output_contents.hpp"
#include "datasets/placeholders.hpp"
#include "pipeline/auto_rule.hpp"
#include "tools/view/recipe_form.hpp"
#include "tools/view/restored_cube.hpp"
#include "tools/view/subject.hpp"

namespace centerburst::view {
namespace {

constexpr std::size_t most_input_name_bytes = 200;

/// Of `run.memory_mb`, for copies of the input and the sources.
constexpr double largest_held_share = 0.7;
/// The rest serves the present recipe, the pinned one, and the picked pixels beside an image.
constexpr double budget_shares = 3;

/// All that a measured motion depends on.
std::string motion_key(Config config) {
  const auto last = std::ranges::find_if(
      config.stages, [](const StageConfig& stage) { return stage.type->follows_motion; });
  config.stages.erase(last + 1, config.stages.end());
  return config.resolved();
}

/// A person makes many runs, which repay any GPU's start.
BackendKind backend_for(const OpenedInput& start) {
  const auto asked = start.config.run.get<std::string>("backend");
  if (asked != "auto") return named_backend(asked);
  return find_gpu_obstacle(*start.plan) ? BackendKind::cpu : BackendKind::cuda;
}

bool fits_its_output(const OpenedInput& input) try {
  make_output(output_path(input.config), describe_contents(input));
  return true;
} catch (const Error&) {
  return false;
}

class Tuning final : public Subject {
 public:
  Tuning(Config config, const Monitor& monitor)
      : start_(std::move(config)), processor_(backend_for(start_), start_.config.run) {
    const Index budget = MemoryBudget(start_.config.run).left();
    // Copies must not crowd out a recipe with hungry pixels.
    const Index for_recipes = static_cast<Index>(budget_shares) *
                              memory_allowance(start_.config, start_.plan->geometry());
    const auto most_held = static_cast<Index>(largest_held_share * static_cast<double>(budget));
    const Index held = files_.make_room(processor_, std::min(most_held, budget - for_recipes));
    share_mb_ = static_cast<double>(budget - held) / budget_shares / mebibyte;
    form_ = describe_form(start_.config, files_);

    std::ignore = cube_of(start_.config, monitor);
  }

  [[nodiscard]] Json describe() const override {
    const CubeInfo& cube = files_.arrays().front().cube->info();
    const HeldCopy* copy = files_.arrays().front().cube->copy();
    const char* place = copy == nullptr                            ? "file"
                        : copy->array().memory() == Memory::device ? "gpu"
                                                                   : "memory";
    const Index threads = cpu_threads(processor_.run());
    const std::string device =
        processor_.kind() == BackendKind::cuda ? cuda::device_name(processor_.gpu())
        : processor_.kind() == BackendKind::cpu
            ? fmt::format("CPU, {} thread{}", threads, threads > 1 ? "s" : "")
            : "float64 reference";
    return Json::object(
        {{"version", version},
         {"name", clipped(fill_placeholders("{name}", start_.config), most_input_name_bytes)},
         {"shape", Json::array_of(cube.shape)},
         {"type", to_string(cube.format)},
         {"place", place},
         {"device", device},
         {"flag_names", describe_flags()},
         {"form", form_}});
  }

  [[nodiscard]] std::shared_ptr<ShownCube> cube(const ConfigNode& recipe,
                                                const Monitor& monitor) override {
    return cube_of(config_of_recipe(recipe, start_.config, files_), monitor);
  }

  [[nodiscard]] std::string yaml(const ConfigNode& recipe, const Monitor& monitor) override {
    Config config = config_of_recipe(recipe, start_.config, files_);
    if (fits_its_output(cube_of(config, monitor)->input())) return config.resolved();
    std::filesystem::path output = config.output.get<std::string>("path");
    config.output.set("path", output.replace_extension(".h5").string());
    return "# The output is HDF5, since the first config's format cannot hold these results.\n" +
           config.resolved();
  }

 private:
  struct Slot {
    std::string recipe;
    std::shared_ptr<RestoredCube> cube;
  };

  std::shared_ptr<RestoredCube> cube_of(Config config, const Monitor& monitor) {
    const std::string recipe = config.resolved();
    const std::scoped_lock lock(mutex_);
    // The latest is last. A cube that the other thread holds would live on outside the budget.
    const auto known = std::ranges::find(slots_, recipe, &Slot::recipe);
    const auto slot = known != slots_.end()                 ? known
                      : slots_.front().cube.use_count() > 1 ? slots_.begin() + 1
                                                            : slots_.begin();
    if (known == slots_.end()) {
      *slot = {};
      *slot = {recipe, bind(std::move(config), monitor)};
    }
    std::rotate(slot, slot + 1, slots_.end());
    return slots_.back().cube;
  }

  std::shared_ptr<RestoredCube> bind(Config config, const Monitor& monitor) try {
    config.run.set("memory_mb", share_mb_);
    auto input =
        std::make_unique<const OpenedInput>(std::move(config), plan_files, files_.embedder());
    if (input->plan->pending_motion()) find_motion(*input, monitor);
    return std::make_shared<RestoredCube>(std::move(input), processor_.kind(), files_, monitor);
  } catch (const BudgetError& error) {
    const double for_recipes = budget_shares * static_cast<double>(error.needed_mb());
    // A larger budget may hold more copies too.
    const double enough = std::min(for_recipes / (1 - largest_held_share),
                                   for_recipes + static_cast<double>(files_.bytes()) / mebibyte);
    fail(error.kind(),
         "this recipe needs {} MB, and has {:.3g} of run.memory_mb, which the viewer shares out. "
         "Start restore view with --set run.memory_mb={:.0f}.",
         error.needed_mb(), share_mb_, std::ceil(enough));
  }

  void find_motion(const OpenedInput& input, const Monitor& monitor) {
    const std::string key = motion_key(input.config);
    if (key == motion_key_) return input.plan->adopt_motion(motion_, input.files);
    input.plan->measure_motion(input.files.input(), input.files, processor_, monitor);
    motion_ = input.plan->measured_motion();
    motion_key_ = key;
  }

  OpenedInput start_;
  Processor processor_;
  GrantedFiles files_{start_};
  double share_mb_;
  Json form_;

  std::mutex mutex_;
  std::array<Slot, 2> slots_;
  std::string motion_key_;
  std::shared_ptr<const Motion> motion_;
};

}  // namespace

std::unique_ptr<Subject> make_tuning(Config config, const Monitor& monitor) {
  return std::make_unique<Tuning>(std::move(config), monitor);
}

}  // namespace centerburst::view
