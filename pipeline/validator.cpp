#include "pipeline/validator.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/stopwatch.hpp"
#include "pipeline/digest.hpp"

namespace centerburst {
namespace {

constexpr Index sample_size = Digest::most_sampled_pixels;
constexpr Index noise_pixels = 8;
constexpr std::uint64_t seed = 2718;

/// Never negative, as some stages need a DC level.
template <class T>
T noise_sample(Index pixel, Index sample) {
  const std::uint64_t pixel_seed = random_bits(seed, pixel);
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(random_bits(pixel_seed, sample) & std::numeric_limits<T>::max());
  } else {
    return static_cast<T>(random_unit(pixel_seed, sample));
  }
}

}  // namespace

std::vector<Index> sample_of_pixels(Index pixels, Index inputs_per_pixel) {
  const Index count = std::min(pixels, std::max<Index>(sample_size / inputs_per_pixel, 4));
  const auto start = [&](Index stretch) {
    return pixels / count * stretch + pixels % count * stretch / count;
  };
  std::vector<Index> sample(count);
  // At random within its stretch, or an even step could meet one detector column every time.
  for (Index i = 1; i < count; ++i) {
    sample[i] = start(i) + static_cast<Index>(random_bits(seed, i) % (start(i + 1) - start(i)));
  }
  sample.back() = pixels - 1;
  return sample;
}

void fill_with_noise(const Program& program, const Tile& tile, Index first_pixel,
                     std::byte* samples) {
  const Index parts = program.format.parts();
  const Index inputs = volume(program.region(0, tile.box).extent);
  visit_type(program.format.type, [&]<class T>(T) {
    for (Index pixel = 0; pixel < inputs; ++pixel) {
      const Index column = pixel % tile.interleave;
      T* row =
          reinterpret_cast<T*>(samples) + ((pixel - column) * program.samples + column) * parts;
      for (Index i = 0; i < program.samples * parts; ++i)
        row[i / parts * tile.interleave * parts + i % parts] =
            noise_sample<T>(first_pixel + pixel, i);
    }
  });
}

Validator::Validator(const Chain& chain, double tolerance)
    : program_(chain.program), tolerance_(tolerance), comparison_(chain) {}

void Validator::check(const Tile& tile, Index pixel, const std::string& name) {
  const Stopwatch watch;
  tally_.undetermined_bins += require_close(tile, pixel, name).undetermined_bins;
  tally_.reference_seconds += watch.seconds();
  ++tally_.pixels;
}

void Validator::check_noise(const Shape& largest, FunctionRef<Tile(const Box&, Index)> restore) {
  const Index inputs_per_pixel = program_.inputs_per_pixel();
  for (Index done = 0; done < noise_pixels;) {
    const Shape extent =
        grow_cell(largest, Shape(largest.size(), 1), (noise_pixels - done) / inputs_per_pixel);
    const Tile tile = restore(Box::whole(extent), done);
    for (Index pixel = 0; pixel < tile.pixels(); ++pixel, done += inputs_per_pixel) {
      require_close(tile, pixel, fmt::format("white-noise pixel {}", done));
      tally_.noise_pixels += inputs_per_pixel;
    }
  }
}

Deviation Validator::require_close(const Tile& tile, Index pixel, const std::string& name) {
  Deviation deviation = comparison_.measure(tile, pixel);
  if (deviation.error <= tolerance_) {
    tally_.largest_error = std::max(tally_.largest_error, deviation.error);
    return deviation;
  }
  if (deviation.mismatch.empty()) {
    deviation.mismatch =
        fmt::format("differs from the reference by {:.2e}, and run.tolerance is {:g}",
                    deviation.error, tolerance_);
  }
  fail(ErrorKind::validation,
       "validation failed: {} {}. Try another backend; "
       "float32 results need a tolerance of about 2e-5 or more.",
       name, deviation.mismatch);
}

}  // namespace centerburst
