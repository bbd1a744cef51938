#include "pipeline/validator.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/stopwatch.hpp"
#include "pipeline/digest.hpp"

namespace centerburst {
namespace {

constexpr Index sample_size = Digest::most_sampled_pixels;
constexpr std::uint64_t seed = 2718;

/// From this length on, one pixel of noise shows a wrong weight as surely as many do, and the
/// pixels differ only in where their ZPDs fall.
constexpr Index long_scan_samples = Index{1} << 17;
/// On each side of the ZPD. This suits the default phase_correction.half_width and larger ones.
constexpr Index quiet_samples = 48;
/// Less noise than this is not worth another thread.
constexpr Index samples_per_noise_job = Index{1} << 16;

constexpr Index most_noise_attempts = 8;

bool is_long_scan(const Program& program) { return program.samples >= long_scan_samples; }

Index noise_pixels(const Program& program) { return is_long_scan(program) ? 2 : 8; }

Index noise_pixels_per_job(const Program& program) {
  return round_up(ceil_div(samples_per_noise_job, program.samples), program.inputs_per_pixel());
}

/// Never negative, as some stages need a DC level.
template <class T>
T noise_sample(std::uint64_t pixel_seed, Index sample) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(random_bits(pixel_seed, sample) & std::numeric_limits<T>::max());
  } else {
    return static_cast<T>(random_unit(pixel_seed, sample));
  }
}

/// Writes one part of a pixel's samples, `stride` apart.
template <class T>
void write_noise(const Program& program, Index pixel, Index part, T* samples, Index stride) {
  const std::uint64_t pixel_seed = random_bits(seed, pixel);
  const Index parts = program.format.parts();
  for (Index i = 0; i < program.samples; ++i)
    samples[i * stride] = noise_sample<T>(pixel_seed, i * parts + part);
  if (!is_long_scan(program)) return;

  // Two pixels are too few to leave the ZPD to chance. A peak a third of the way from either end
  // puts the long wing on each side once, and makes the ramp as wide as it can be.
  const Index zpd = (1 + pixel % 2) * program.samples / 3;
  constexpr T top = std::is_integral_v<T> ? std::numeric_limits<T>::max() : 1;
  for (Index i = 0; i < program.samples; ++i) {
    T& sample = samples[i * stride];
    // The phase rests on few samples. With a quiet centre, the flanks of its window count for more.
    const bool is_quiet = pixel % 2 == 1 && std::abs(i - zpd) < quiet_samples;
    sample =
        static_cast<T>(is_quiet ? sample / 8 + top / 2 - top / 16 : sample - sample / 8 + top / 16);
  }
  samples[zpd * stride] = top;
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

std::vector<Index> thinned(const std::vector<Index>& sample, Index most) {
  std::vector<Index> kept(std::min(std::ssize(sample), most));
  for (Index i = 0; i < std::ssize(kept); ++i)
    kept[i] = sample[(2 * i + 1) * std::ssize(sample) / (2 * std::ssize(kept))];
  return kept;
}

Index noise_jobs(const Program& program) {
  return ceil_div(noise_pixels(program), noise_pixels_per_job(program));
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
      for (Index part = 0; part < parts; ++part)
        write_noise(program, first_pixel + pixel, part, row + part, tile.interleave * parts);
    }
  });
}

Validator::Validator(const Chain& chain, double tolerance)
    : program_(chain.program), tolerance_(tolerance), comparison_(chain) {}

void Validator::check(const Tile& tile, Index pixel, const std::string& name, StageVisitor visit) {
  const Stopwatch watch;
  tally_.undetermined_bins += require_close(tile, pixel, name, std::move(visit)).undetermined_bins;
  tally_.reference_seconds += watch.seconds();
  ++tally_.pixels;
}

void Validator::check_noise(Index job, const Shape& pixels, const Shape& largest,
                            FunctionRef<Tile(const Box&, Index)> restore) {
  const Index inputs_per_pixel = program_.inputs_per_pixel();
  const Index first = job * noise_pixels_per_job(program_);
  const Index end = std::min(first + noise_pixels_per_job(program_), noise_pixels(program_));
  Index attempts = 0;
  for (Index done = first; done < end;) {
    const Shape extent =
        grow_cell(largest, Shape(largest.size(), 1), (end - done) / inputs_per_pixel);
    // A dead pixel of a map or a background loses the noise, so each box takes other rows of those.
    const Grid places(pixels, extent);
    const auto place =
        done + attempts == 0 ? 0 : random_bits(seed, done + attempts) % places.size();
    const Tile tile = restore(places[static_cast<Index>(place)], done);
    const bool is_lost =
        std::all_of(tile.flags, tile.flags + tile.pixels(),
                    [](std::uint32_t flags) { return (flags & flag::unusable) != 0; });
    if (is_lost && ++attempts < most_noise_attempts) {
      require_close(tile, 0, fmt::format("white-noise pixel {}", done));
      continue;
    }
    for (Index pixel = 0; pixel < tile.pixels(); ++pixel, done += inputs_per_pixel) {
      require_close(tile, pixel, fmt::format("white-noise pixel {}", done));
      tally_.noise_pixels += inputs_per_pixel;
    }
  }
}

Deviation Validator::require_close(const Tile& tile, Index pixel, const std::string& name,
                                   StageVisitor visit) {
  Deviation deviation = comparison_.measure(tile, pixel, std::move(visit));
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
