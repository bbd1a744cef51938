// How fast a Live takes each format of frame, and how long `push` takes while the views change.
//
// Usage: live_benchmark cpu|cuda [rows] [frames a second]

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <future>
#include <numbers>
#include <utility>

#include "centerburst/centerburst.hpp"
#include "core/index.hpp"
#include "core/stopwatch.hpp"

namespace centerburst {
namespace {

constexpr Index columns = 320;
constexpr Index frames = 2000;

std::vector<std::uint16_t> record(Index rows, double height) {
  std::vector<std::uint16_t> cube(frames * rows * columns);
  for (Index frame = 0; frame < frames; ++frame) {
    const auto t = static_cast<double>(frame) - frames / 2.0;
    const double fringe = std::exp(-t * t / 200) * std::cos(2 * std::numbers::pi * t / 8);
    std::fill_n(&cube[frame * rows * columns], rows * columns,
                static_cast<std::uint16_t>(2000 + height * fringe));
  }
  return cube;
}

Recipe plain_recipe() {
  using namespace stage;
  return make_recipe({.opd_step_cm = 1.25e-4},
                     {DcRemoval{}, Apodization{}, PhaseCorrection{}, Fft{}});
}

/// The values do not matter here, so one recording's bytes serve for every format.
void time_formats(Index rows, const Execution& execution) {
  constexpr Index cubes = 10;
  const std::vector<std::uint16_t> recording = record(rows + rows / 8 + 2, 1000);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(recording.data());
  const auto rate = [&](LiveOptions options, Index buffer_bytes) {
    options.frames = frames;
    Live live(
        plain_recipe(), {{SampleType::uint16}, {rows, columns}}, options,
        [](const Delivery& /*cube*/) {}, execution);
    const Stopwatch watch;
    for (Index frame = 0; frame < cubes * frames; ++frame) {
      const std::uint8_t* buffer = bytes + frame % frames * buffer_bytes;
      live.push_stamped(
          buffer_bytes == 2 * rows * columns
              ? ConstArray(reinterpret_cast<const std::uint16_t*>(buffer), {rows, columns})
              : ConstArray(buffer, {buffer_bytes}),
          {.number = frame});
    }
    live.finish();
    return cubes * frames / watch.seconds();
  };
  const double plain = rate({}, 2 * rows * columns);
  const auto show = [&](const char* name, double own) {
    fmt::print("{:<24}{:>8.0f} frames a second, {:.2f} of plain\n", name, own, own / plain);
  };
  show("plain", plain);
  show("pitch and header rows", rate({.row_pitch = 704, .header_rows = 2}, 704 * (rows + 2)));
  show("Mono12p", rate({.packing = Packing::mono12p}, rows * columns * 3 / 2));
  show("Mono12Packed", rate({.packing = Packing::mono12_packed}, rows * columns * 3 / 2));
}

void time_updates(Index rows, double rate, const Execution& execution) {
  using namespace stage;
  const std::vector<std::uint16_t> hot = record(rows, 1500);
  const std::vector<std::uint16_t> cold = record(rows, 500);
  const std::vector<std::uint16_t> scene = record(rows, 1000);
  const std::vector<Index> shape{frames, rows, columns};
  const Recipe recipe =
      make_recipe({.opd_step_cm = 1.25e-4},
                  {DcRemoval{}, Apodization{}, Fft{}, Crop{800, 1200},
                   Calibration{{{hot.data(), shape}, 330}, {{cold.data(), shape}, 280}}});
  double longest_delay = 0;
  Live live(
      recipe, {{SampleType::uint16}, {rows, columns}},
      {.frames = frames, .overflow = Overflow::drop},
      [&](const Delivery& cube) { longest_delay = std::max(longest_delay, cube.delay_seconds); },
      execution);
  const auto push_while = [&](const char* name, const std::function<void()>& work) {
    const Index dropped = live.counts().dropped;
    const Stopwatch clock;
    const std::future<void> other = std::async(std::launch::async, work);
    // Its pages are there before the first push.
    std::vector<double> pushes(Index{1} << 20);
    pushes.clear();
    do {
      for (Index frame = 0; frame < frames; ++frame) {
        while (clock.seconds() < static_cast<double>(pushes.size()) / rate) {
        }
        const Stopwatch watch;
        live.push(ConstArray(&scene[frame * rows * columns], {rows, columns}));
        pushes.push_back(watch.seconds());
      }
    } while (other.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
    const double seconds = clock.seconds();
    live.finish();
    std::ranges::sort(pushes);
    fmt::print(
        "{:<24}{:5.1f} s, {} cubes, {} dropped, longest delay {:.0f} ms; push {:.3f} ms in the "
        "median, {:.3f} ms at most\n",
        name, seconds, std::ssize(pushes) / frames, live.counts().dropped - dropped,
        1e3 * std::exchange(longest_delay, 0), 1e3 * pushes[pushes.size() / 2],
        1e3 * pushes.back());
  };
  push_while("no update", [] { std::this_thread::sleep_for(std::chrono::seconds(3)); });
  push_while("ten updates", [&] {
    for (int update = 0; update < 10; ++update) live.update(recipe);
  });
}

}  // namespace
}  // namespace centerburst

int main(int argc, char** argv) try {
  using namespace centerburst;
  const Execution execution{argc > 1 && argv[1] == std::string("cuda") ? BackendKind::cuda
                                                                       : BackendKind::cpu};
  const Index rows = argc > 2 ? std::stoi(argv[2]) : 256;
  time_formats(rows, execution);
  time_updates(rows, argc > 3 ? std::stod(argv[3]) : 10'000, execution);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
