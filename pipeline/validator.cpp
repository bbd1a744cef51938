#include "pipeline/validator.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/stopwatch.hpp"

namespace centerburst {
namespace {

constexpr Index sample_size = 256;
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

ValidationTally& ValidationTally::operator+=(const ValidationTally& other) {
  pixels += other.pixels;
  noise_pixels += other.noise_pixels;
  other_pixels += other.other_pixels;
  undetermined_bins += other.undetermined_bins;
  largest_error = std::max(largest_error, other.largest_error);
  reference_seconds += other.reference_seconds;
  return *this;
}

void ValidationTally::include(const ValidationTally& other) {
  other_pixels += other.pixels + other.other_pixels;
  largest_error = std::max(largest_error, other.largest_error);
}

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

Validator::Validator(const CubePlan& plan, double tolerance)
    : program_(plan.program), tolerance_(tolerance), judge_(plan) {}

void Validator::check(const Batch& batch, Index pixel, const std::string& name) {
  const Stopwatch watch;
  tally_.undetermined_bins += require_close(batch, pixel, name).undetermined_bins;
  tally_.reference_seconds += watch.seconds();
  ++tally_.pixels;
}

void Validator::check_noise(TileRunner& runner, const BatchBuffer& buffer,
                            const Shape& largest_tile,
                            const std::function<void(const Box&)>& prepare) {
  const Index inputs_per_pixel = program_.inputs_per_pixel();
  const Index parts = program_.format.parts();
  for (Index done = 0; done < noise_pixels;) {
    prepare(Box::whole(grow_cell(largest_tile, Shape(largest_tile.size(), 1),
                                 (noise_pixels - done) / inputs_per_pixel)));
    const Batch& batch = buffer.batch();
    const Index inputs = volume(program_.region(0, batch.tile).extent);
    visit_type(program_.format.type, [&]<class T>(T) {
      for (Index pixel = 0; pixel < inputs; ++pixel) {
        const Index column = pixel % batch.interleave;
        T* row = reinterpret_cast<T*>(buffer.samples()) +
                 ((pixel - column) * program_.samples + column) * parts;
        for (Index i = 0; i < program_.samples * parts; ++i)
          row[i / parts * batch.interleave * parts + i % parts] = noise_sample<T>(done + pixel, i);
      }
    });
    runner.run(batch);
    for (Index pixel = 0; pixel < batch.pixels(); ++pixel, done += inputs_per_pixel) {
      require_close(batch, pixel, fmt::format("white-noise pixel {}", done));
      tally_.noise_pixels += inputs_per_pixel;
    }
  }
}

Deviation Validator::require_close(const Batch& batch, Index pixel, const std::string& name) {
  Deviation deviation = judge_.measure(batch, pixel);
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
       "validation failed: {} {}. Nothing was written. Try another --backend; "
       "float32 results need a tolerance of about 2e-5 or more.",
       name, deviation.mismatch);
}

}  // namespace centerburst
