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

template <class T>
T noise_sample(Index pixel, Index sample) {
  const std::uint64_t pixel_seed = random_bits(seed, pixel);
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(random_bits(pixel_seed, sample));
  } else {
    return static_cast<T>(2 * random_unit(pixel_seed, sample) - 1);
  }
}

}  // namespace

ValidationTally& ValidationTally::operator+=(const ValidationTally& other) {
  pixels += other.pixels;
  noise_pixels += other.noise_pixels;
  undetermined_bins += other.undetermined_bins;
  largest_error = std::max(largest_error, other.largest_error);
  reference_seconds += other.reference_seconds;
  return *this;
}

std::vector<Index> sample_of_pixels(Index pixels) {
  const Index count = std::min(pixels, sample_size);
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

Validator::Validator(const Plan& plan, double tolerance)
    : program_(plan.program()), tolerance_(tolerance), judge_(plan) {}

void Validator::check(const Batch& batch, Index pixel, const std::string& name) {
  const Stopwatch watch;
  tally_.undetermined_bins += require_close(batch, pixel, name).undetermined_bins;
  tally_.reference_seconds += watch.seconds();
  ++tally_.pixels;
}

void Validator::check_noise(Runner& runner, const BatchBuffer& buffer, bool interleaved) {
  for (Index first = 0; first < noise_pixels; first += buffer.capacity()) {
    const Index count = std::min(buffer.capacity(), noise_pixels - first);
    visit_type(program_.sample_type, [&]<class T>(T) {
      auto* samples = reinterpret_cast<T*>(buffer.samples());
      for (Index pixel = 0; pixel < count; ++pixel) {
        for (Index i = 0; i < program_.samples; ++i) {
          samples[interleaved ? i * count + pixel : pixel * program_.samples + i] =
              noise_sample<T>(first + pixel, i);
        }
      }
    });
    const Batch batch = buffer.batch(0, count, interleaved ? count : 1);
    runner.run(batch);
    for (Index pixel = 0; pixel < count; ++pixel) {
      require_close(batch, pixel, fmt::format("white-noise pixel {}", first + pixel));
    }
    tally_.noise_pixels += count;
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
