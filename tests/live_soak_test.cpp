// A night of a camera, with lost frames, new views and a slow handler. The release check runs the
// long one, under ThreadSanitizer too.

#include <fstream>
#include <future>
#include <random>
#include <thread>

#include "centerburst/flags.hpp"
#include "tests/support/executions.hpp"
#include "tests/support/thermal_camera.hpp"

namespace centerburst::test {
namespace {

constexpr Index cube_frames = 2 * ThermalCamera::frames;
constexpr Index scene_count = 7;

double scene_kelvin(Index cube) { return 290 + 5 * static_cast<double>(cube % scene_count); }

Index resident_bytes() {
  Index pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

/// The scene's temperature tells which cube a delivery is, and each recipe adds its number to that.
class Night {
 public:
  explicit Night(const Execution& execution)
      : live_(
            recipe(0), ThermalCamera::frame,
            {.frames = ThermalCamera::frames, .sweeps = 2, .queue = 3, .overflow = Overflow::drop},
            [this](const Delivery& delivery) { judge(delivery); }, execution) {
    for (Index scene = 0; scene < scene_count; ++scene)
      scenes_.push_back(camera_.sweeps(scene_kelvin(scene), 2));
  }

  void run(Index cubes) {
    for (const Index end = next_ + cubes; next_ < end; ++next_) {
      // So that most cubes find room. Now and then the camera does not wait.
      while (next_ % 100 < 90 && has_backlog()) std::this_thread::yield();
      if (next_ % 20 == 0) begin_update();
      push_cube();
    }
    if (update_.valid()) update_.get();
    live_.finish();
  }

  [[nodiscard]] LiveCounts counts() const { return live_.counts(); }

  Index right = 0;
  Index flagged = 0;
  Index latest_recipe = 0;
  Index lost_frames = 0;

 private:
  [[nodiscard]] Recipe recipe(Index number) const {
    Recipe recipe = camera_.recipe();
    recipe.config += "- callback: {name: sign}\n";
    recipe.callbacks["sign"] = [number](const StageView& view) {
      auto* values = static_cast<float*>(view.values.data());
      for (float& value : std::span(values, view.values.layout().count()))
        value += static_cast<float>(number);
    };
    return recipe;
  }

  [[nodiscard]] bool has_backlog() const {
    const LiveCounts own = live_.counts();
    return next_ - own.delivered - own.dropped > 2;
  }

  void begin_update() {
    if (update_.valid() && update_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
      return;
    if (update_.valid()) update_.get();
    update_ = std::async(std::launch::async, [this, number = ++updates_] {
      EXPECT_EQ(live_.update(recipe(number)), number);
    });
  }

  void push_cube() {
    const bool has_gap = random_() % 10 == 0;
    // The last frame always comes, since nothing would show the loss of the night's last.
    const auto first_lost = static_cast<Index>(1 + random_() % (cube_frames - 2));
    const Index end_of_gap =
        has_gap
            ? std::min<Index>(first_lost + 1 + static_cast<Index>(random_() % 40), cube_frames - 1)
            : first_lost;
    lost_frames += end_of_gap - first_lost;
    for (Index frame = 0; frame < cube_frames; ++frame) {
      if (frame >= first_lost && frame < end_of_gap) continue;
      const Index number = next_ * cube_frames + frame;
      live_.push(
          {&scenes_[next_ % scene_count][frame * ThermalCamera::pixels], {ThermalCamera::pixels}},
          {.number = number, .time = static_cast<double>(number)});
    }
  }

  void judge(const Delivery& delivery) {
    if (delivery.number % 50 == 40) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    EXPECT_EQ(delivery.first_frame.time, delivery.number * cube_frames);
    EXPECT_GE(delivery.recipe, latest_recipe);
    latest_recipe = delivery.recipe;
    const auto flags = *static_cast<const std::uint32_t*>(delivery.flags.data());
    EXPECT_EQ((flags & flag::gap) != 0, delivery.lost_frames > 0);
    if (delivery.lost_frames > 0) {
      ++flagged;
      return;
    }
    ++right;
    EXPECT_LT(ThermalCamera::error_kelvin(
                  delivery, scene_kelvin(delivery.number) + static_cast<double>(delivery.recipe)),
              0.1)
        << delivery.number;
  }

  ThermalCamera camera_;
  std::vector<std::vector<float>> scenes_;
  std::mt19937_64 random_{1};
  Index next_ = 0;
  Index updates_ = 0;
  Live live_;
  std::future<void> update_;
};

void expect_all_accounted_for(const Night& night, Index cubes) {
  const LiveCounts counts = night.counts();
  EXPECT_EQ(counts.delivered + counts.dropped, cubes);
  EXPECT_EQ(counts.delivered, night.right + night.flagged);
  EXPECT_EQ(counts.lost_frames, night.lost_frames);
  EXPECT_EQ(counts.frames + counts.lost_frames, cubes * cube_frames);
  EXPECT_GT(night.right, cubes / 2);
  EXPECT_GT(night.flagged, 0);
}

TEST(LiveSoak, Briefly) {
  Night night({BackendKind::cpu, 2});
  night.run(200);
  expect_all_accounted_for(night, 200);
}

TEST(LiveSoak, DISABLED_ForTenThousandCubes) {
  Night night({BackendKind::cpu, 2});
  night.run(2000);
  const Index early_bytes = resident_bytes();
  night.run(8000);
  const Index growth = resident_bytes() - early_bytes;
  expect_all_accounted_for(night, 10'000);
  EXPECT_GT(night.counts().dropped, 0);
  EXPECT_GT(night.latest_recipe, 100);
  std::cout << night.right << " right, " << night.flagged << " flagged, " << night.counts().dropped
            << " dropped, " << night.latest_recipe << " updates, " << growth / kibibyte
            << " KiB more\n";
#ifndef __SANITIZE_THREAD__
  // The sanitizer keeps a history of each thread that has run.
  EXPECT_LT(growth, mebibyte);
#endif
}

}  // namespace
}  // namespace centerburst::test
