#include "tests/support/backends.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "kernels/cpu/simd_kernels.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "pipeline/processor.hpp"
#include "pipeline/reference.hpp"
#include "pipeline/tile_buffer.hpp"

namespace centerburst::test {
namespace {

template <class T>
T to_sample(double value) {
  return static_cast<T>(std::is_integral_v<T> ? std::round(value) : value);
}

void store_samples(const Cube& cube, Index interleave, std::byte* memory) {
  visit_type(cube.type, [&]<class T>(T) {
    for (Index pixel = 0; pixel < std::ssize(cube.rows); ++pixel) {
      const std::vector<double>& row = cube.rows[pixel];
      T* first = reinterpret_cast<T*>(memory) + pixel / interleave * interleave * std::ssize(row) +
                 pixel % interleave;
      for (Index i = 0; i < std::ssize(row); ++i) first[i * interleave] = to_sample<T>(row[i]);
    }
  });
}

Restored collect(const Chain& chain, const Tile& tile) {
  Restored restored{chain.output,
                    {},
                    {tile.zpd, tile.zpd + tile.pixels()},
                    {tile.flags, tile.flags + tile.pixels()}};
  Comparison comparison(chain);
  const float* value = tile.spectra;
  for (Index pixel = 0; pixel < tile.pixels(); ++pixel) {
    auto& spectrum = restored.spectra.emplace_back(chain.output.length);
    for (auto& bin : spectrum) {
      bin.real(*value++);
      if (chain.output.is_complex) bin.imag(*value++);
    }
    restored.largest_error =
        std::max(restored.largest_error, comparison.measure(tile, pixel).error);
  }
  return restored;
}

}  // namespace

Cube Cube::rounded() const {
  Cube result = *this;
  visit_type(type, [&]<class T>(T) {
    for (auto& row : result.rows) {
      for (double& value : row) value = static_cast<double>(to_sample<T>(value));
    }
  });
  return result;
}

std::ostream& operator<<(std::ostream& out, const BackendCase& backend) {
  return out << backend.name;
}

std::vector<BackendCase> backend_cases() {
  return {{"reference", "backend: reference"},
          {"baseline", "backend: cpu, simd: baseline"},
          {"avx2", "backend: cpu, simd: avx2"},
          {"avx512", "backend: cpu, simd: avx512"},
          {"cuda", "backend: cuda"},
          {"cuda_cufft", "backend: cuda, gpu_fft: cufft"}};
}

void OnEveryBackend::SetUp() {
  const std::string& name = GetParam().name;
  if (name.starts_with("cuda")) {
    const auto obstacle = cuda::why_unavailable();
    if (obstacle && std::getenv("CENTERBURST_REQUIRE_GPU") != nullptr) FAIL() << *obstacle;
    if (obstacle) GTEST_SKIP() << *obstacle;
  } else if (!is_reference() &&
             std::ranges::count(cpu::supported_kernels(), name, &cpu::SimdKernels::name) == 0) {
    GTEST_SKIP() << "this processor lacks " << name;
  }
}

Config OnEveryBackend::make_config(const std::string& stages, const std::string& instrument) {
  const std::string text =
      fmt::format("instrument: {{{}}}\nstages: [{}]\nrun: {{{}}}",
                  instrument.empty() ? fmt::format("opd_step_cm: {}", step_cm) : instrument, stages,
                  GetParam().run);
  return read_config(parse_tree(text, {"test", {}}));
}

Restored OnEveryBackend::restore(const std::string& stages, const Cube& cube,
                                 const Variation& variation) {
  Config config = make_config(stages, variation.instrument);
  config.run.set("fft_passes", variation.passes);
  if (variation.force_cufft) config.run.set("gpu_fft", "cufft");
  if (variation.gpu_shared_kb) config.run.set("gpu_shared_kb", *variation.gpu_shared_kb);
  const Shape pixels{std::ssize(cube.rows)};
  Chain chain =
      ChainSet(config, {{pixels[0], std::ssize(cube.rows.front())}, {cube.type}}, NoSources())
          .results.front();
  if (variation.tamper) std::ranges::for_each(chain.program.ops, variation.tamper);
  const auto backend =
      Processor(present_backends(config.run).front(), config.run).make_backend(chain);

  TileBuffer buffer(chain.program, pixels, backend.get());
  store_samples(cube, variation.interleave, buffer.samples());
  const Tile tile = buffer.make_tile(Box::whole(pixels), variation.interleave);
  backend->make_executor(pixels, Memory::host)->run(tile);
  Restored restored = collect(chain, tile);
  restored.backend_description = backend->description();
  return restored;
}

}  // namespace centerburst::test
