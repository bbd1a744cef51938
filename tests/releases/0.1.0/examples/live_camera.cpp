// Feeds a simulated 320 x 256 camera's frames to the library, 2000 for each cube, and reports the
// rate that it sustains and the delay from a cube's last frame to its spectra.
//
// Usage: live_camera [cpu|cuda] [cubes] [frames a second]
// Without a rate, the camera waits for the library. With one it does not, and cubes may be dropped.

#include <algorithm>
#include <centerburst/centerburst.hpp>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <thread>

namespace cb = centerburst;

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::int64_t rows = 256;
constexpr std::int64_t columns = 320;
constexpr std::int64_t frames = 2000;

constexpr const char* config = R"(
instrument: {opd_step_cm: 1.25e-4}
stages: [dc_removal, apodization, phase_correction, fft]
)";

/// A band around 1000 cm-1, whose ZPD moves across the array.
std::vector<std::uint16_t> record_cube() {
  std::vector<std::uint16_t> cube(frames * rows * columns);
  for (std::int64_t line = 0; line < frames * rows; ++line) {
    const std::int64_t frame = line / rows;
    const double t = static_cast<double>(frame - 1000) + static_cast<double>(line % rows) / 64;
    const double fringe = std::exp(-t * t / 200) * std::cos(2 * std::numbers::pi * t / 8);
    std::fill_n(&cube[line * columns], columns, static_cast<std::uint16_t>(20000 + 9000 * fringe));
  }
  return cube;
}

}  // namespace

int main(int argc, char** argv) try {
  const bool on_gpu = argc > 1 && std::string(argv[1]) == "cuda";
  const std::int64_t cubes = std::max(argc > 2 ? std::stoi(argv[2]) : 20, 1);
  const double rate = argc > 3 ? std::stod(argv[3]) : 0;
  const std::vector<std::uint16_t> recording = record_cube();

  std::vector<double> delays;
  std::ptrdiff_t peak = 0;
  const auto handle = [&](const cb::Delivery& cube) {
    const auto* spectrum = static_cast<const float*>(cube.spectra.data());
    peak = std::max_element(spectrum, spectrum + cube.spectra.shape().back()) - spectrum;
    delays.push_back(cube.delay_seconds);
  };
  cb::Live live({config}, {{cb::SampleType::uint16}, {rows, columns}},
                {.frames = frames, .overflow = rate > 0 ? cb::Overflow::drop : cb::Overflow::block},
                handle, {on_gpu ? cb::BackendKind::cuda : cb::BackendKind::cpu});

  const Clock::time_point start = Clock::now();
  for (std::int64_t frame = 0; frame < cubes * frames; ++frame) {
    if (rate > 0) std::this_thread::sleep_until(start + Seconds(static_cast<double>(frame) / rate));
    live.push(cb::ConstArray(&recording[frame % frames * rows * columns], {rows, columns}));
  }
  live.finish();
  const double seconds = Seconds(Clock::now() - start).count();

  std::ranges::sort(delays);
  const cb::LiveCounts counts = live.counts();
  std::printf("%ld cubes delivered and %ld dropped, with their peak at %.0f cm-1\n",
              counts.delivered, counts.dropped, live.products().axis[peak]);
  std::printf("%.0f frames a second; delay %.1f ms in the median, %.1f ms at the 99th percentile\n",
              static_cast<double>(counts.delivered * frames) / seconds,
              1e3 * delays[delays.size() / 2], 1e3 * delays[(99 * delays.size() - 1) / 100]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
