#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "datasets/config_file.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/signals.hpp"
#include "tools/restore/restore_file.hpp"
#include "tools/simulate/simulated_file.hpp"

namespace centerburst::test {
namespace {

namespace fs = std::filesystem;

const std::vector<std::string> chains{
    "dc_removal, apodization, phase_correction, fft",
    "dc_removal: {method: linear}, apodization, fft: {length: 431}",
    "dc_removal, phase_correction, fft: {length: 128}"};

class SameBits : public OnEveryBackend {
 protected:
  void TearDown() override { fs::remove_all(folder_); }

  /// The bytes of /spectra, /zpd and /flags from a run on files.
  [[nodiscard]] std::vector<std::byte> run_on_file(bool frame_first,
                                                   const std::vector<std::string>& settings) const {
    const fs::path cube = folder_ / (frame_first ? "frames.h5" : "rows.h5");
    std::vector<Override> overrides{{fmt::format("run={{{}}}", GetParam().run), "test"}};
    for (const std::string& setting : settings) overrides.emplace_back(setting, "test");
    const Config config = read_config(
        load_tree(write_simulation({{13, 37}, 300, 60}, {cube, frame_first})), overrides);
    const OpenedInput input(config);
    const Summary summary = restore_file(input, {});

    std::vector<std::byte> bytes;
    for (const char* name : {"/spectra", "/zpd", "/flags"}) {
      const auto array = open_cube(summary.output_path, name);
      const std::size_t start = bytes.size();
      bytes.resize(start + volume(array->info().shape) * array->info().format.bytes());
      ReadScratch scratch;
      array->read(Box::whole(array->info().shape), &bytes[start], scratch);
    }
    return bytes;
  }

  /// Noise, so that the ZPD jumps about from one pixel to the next.
  static Cube noisy_cube(SampleType type) {
    Cube cube{{}, type};
    for (std::uint64_t pixel = 0; pixel < 70; ++pixel)
      cube.rows.push_back(noise(203, pixel, 0, 120));
    return cube;
  }

 private:
  fs::path folder_ = fs::temp_directory_path() / fmt::format("centerburst-test-{}", getpid());
};

ON_EVERY_BACKEND(SameBits);

TEST_P(SameBits, ForAnyTileSizeThreadCountAndFileLayout) {
  const std::vector<std::byte> expected = run_on_file(false, {"run.threads=1"});
  for (const bool frame_first : {false, true}) {
    for (const auto& [threads, tile] : {std::pair{1, 1}, {3, 7}, {2, 100}, {5, 100000}}) {
      const auto found = run_on_file(frame_first, {fmt::format("run.threads={}", threads),
                                                   fmt::format("run.tile_pixels={}", tile)});
      EXPECT_TRUE(found == expected)
          << threads << " threads, tiles of " << tile << ", frames first: " << frame_first;
    }
  }
}

TEST_P(SameBits, ForAnyInterleave) {
  for (const SampleType type :
       {SampleType::uint8, SampleType::uint16, SampleType::float32, SampleType::float64}) {
    const Cube cube = noisy_cube(type);
    const Restored expected = restore(chains.front(), cube);
    for (const Index interleave : {2, 35, 70}) {
      EXPECT_TRUE(restore(chains.front(), cube, {.interleave = interleave}).spectra ==
                  expected.spectra)
          << to_string(type) << " interleaved by " << interleave;
    }
  }
}

TEST_P(SameBits, WhateverThePixelsBeforeAndAfter) {
  const Cube cube = noisy_cube(SampleType::uint16);
  Cube reversed = cube;
  std::ranges::reverse(reversed.rows);
  for (const std::string& chain : chains) {
    const Restored expected = restore(chain, cube);
    Restored found = restore(chain, reversed);
    std::ranges::reverse(found.spectra);
    EXPECT_TRUE(found.spectra == expected.spectra) << chain;
    EXPECT_EQ(restore(chain, {{cube.rows[41]}, cube.type}).spectra[0], expected.spectra[41])
        << chain;
  }
}

TEST_P(SameBits, InEveryBatchOfALargeTile) {
  // At this length, the 70 pixels fill nine batches on the GPU.
  const std::string chain =
      "dc_removal, phase_correction, fft: {length: 524288}, crop: {min: 900, max: 901}";
  Cube cube = noisy_cube(SampleType::uint16);
  for (const Index pixel : {17, 40, 69}) cube.rows[pixel] = cube.rows[0];
  const Restored restored = restore(chain, cube);
  for (const Index pixel : {17, 40, 69}) EXPECT_EQ(restored.spectra[pixel], restored.spectra[0]);
  EXPECT_LT(restored.largest_error, accuracy);
}

TEST_P(SameBits, InEveryBatchThatOverwritesItsZeroFill) {
  // At this length, the 600 pixels fill three batches on the GPU.
  Cube cube = noisy_cube(SampleType::uint16);
  cube.rows.resize(600, cube.rows[0]);
  const Restored restored = restore(
      "dc_removal, phase_correction, fft: {length: 8000}, crop: {min: 900, max: 910}", cube);
  EXPECT_EQ(restored.spectra.back(), restored.spectra[0]);
}

TEST_P(SameBits, ForAnyNumberOfPasses) {
  const Cube cube = noisy_cube(SampleType::uint16);
  for (const std::string& chain : chains) {
    EXPECT_TRUE(restore(chain, cube, {.passes = 3}).spectra == restore(chain, cube).spectra)
        << chain;
  }
}

}  // namespace
}  // namespace centerburst::test
