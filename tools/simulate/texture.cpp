#include "tools/simulate/texture.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include "core/random.hpp"

namespace centerburst {
namespace {

/// Gaussians of random heights on a square lattice.
struct Octave {
  /// In pixels.
  Index spacing;
  float rms;
};

/// Their variances add up to 1.
constexpr std::array<Octave, 2> octaves{{{1, 0.8F}, {4, 0.6F}}};

/// In lattice steps. Beyond the taps a Gaussian is below 1e-6.
constexpr double kernel_sigma = 1.5;
constexpr Index kernel_taps = 16;

/// Which nodes of a lattice reach each of a run of pixels, and how strongly.
class LatticeAxis {
 public:
  struct Taps {
    /// Counts from first_node().
    Index first;
    std::array<float, kernel_taps> weights;
  };

  LatticeAxis(Index first_pixel, Index pixels, double offset, Index spacing) {
    // Splitting the offset first gives a pixel the same weights in whatever run it lies.
    const double whole = std::floor(-offset);
    const double fraction = -offset - whole;
    const Index start = first_pixel + static_cast<Index>(whole);
    const Index first_phase = (start % spacing + spacing) % spacing;
    first_node_ = (start - first_phase) / spacing - nodes_before;
    taps_.reserve(pixels);
    for (Index i = 0; i < pixels; ++i) {
      const Index phase = (first_phase + i) % spacing;
      const double past_node =
          (static_cast<double>(phase) + fraction) / static_cast<double>(spacing);
      taps_.push_back({(first_phase + i) / spacing,
                       i < spacing ? weights_at(past_node) : taps_[i - spacing].weights});
    }
  }

  [[nodiscard]] Index first_node() const { return first_node_; }
  [[nodiscard]] Index nodes() const { return taps_.back().first + kernel_taps; }
  [[nodiscard]] const std::vector<Taps>& taps() const { return taps_; }

 private:
  static constexpr Index nodes_before = kernel_taps / 2 - 1;

  /// Their squares add up to 1.
  static std::array<float, kernel_taps> weights_at(double past_node) {
    const double height = std::sqrt(std::numbers::inv_sqrtpi / kernel_sigma);
    std::array<float, kernel_taps> weights{};
    for (Index k = 0; k < kernel_taps; ++k) {
      const double distance = (static_cast<double>(k - nodes_before) - past_node) / kernel_sigma;
      weights[k] = static_cast<float>(height * std::exp(-distance * distance / 2));
    }
    return weights;
  }

  Index first_node_;
  std::vector<Taps> taps_;
};

/// Two independent uniform numbers of the given rms.
GroundPoint node_heights(std::uint64_t bits, float rms) {
  const float scale = rms * std::numbers::sqrt3_v<float> * 0x1p-31F;
  return {scale * static_cast<float>(static_cast<std::int32_t>(bits)),
          scale * static_cast<float>(static_cast<std::int32_t>(bits >> 32))};
}

/// Adds to each of `sums` the taps' weighted sum of values that lie `stride` apart.
void add_taps(const LatticeAxis::Taps& taps, const GroundPoint* values, Index stride,
              std::span<GroundPoint> sums) {
  values += taps.first * stride;
  for (GroundPoint& total : sums) {
    GroundPoint sum = total;
    for (Index k = 0; k < kernel_taps; ++k) {
      sum.brightness += taps.weights[k] * values[k * stride].brightness;
      sum.gas += taps.weights[k] * values[k * stride].gas;
    }
    total = sum;
    ++values;
  }
}

void add_octave(const Octave& octave, std::uint64_t seed, const Box& pixels, SceneOffset offset,
                std::span<GroundPoint> sums) {
  const Index width = pixels.extent[1];
  const LatticeAxis rows(pixels.start[0], pixels.extent[0], offset.rows, octave.spacing);
  const LatticeAxis columns(pixels.start[1], width, offset.columns, octave.spacing);

  std::vector<GroundPoint> heights(columns.nodes());
  std::vector<GroundPoint> along_rows(rows.nodes() * width);
  for (Index row = 0; row < rows.nodes(); ++row) {
    const std::uint64_t row_seed = random_bits(seed, rows.first_node() + row);
    for (Index i = 0; i < columns.nodes(); ++i)
      heights[i] = node_heights(random_bits(row_seed, columns.first_node() + i), octave.rms);
    for (Index i = 0; i < width; ++i)
      add_taps(columns.taps()[i], heights.data(), 1, {&along_rows[row * width + i], 1});
  }
  for (Index row = 0; row < pixels.extent[0]; ++row)
    add_taps(rows.taps()[row], along_rows.data(), width, sums.subspan(row * width, width));
}

/// Bends a Gaussian's tails smoothly to the peak.
float within_peak(float deviation) {
  // This keeps the variance at 1.
  constexpr float knee = 4.25F;
  const float t = std::clamp(deviation / knee, -1.0F, 1.0F);
  return texture_peak * t * (1.5F - 0.5F * t * t);
}

}  // namespace

std::vector<GroundPoint> render_texture(const Simulation& simulation, const Box& pixels,
                                        SceneOffset offset) {
  std::vector<GroundPoint> points(volume(pixels.extent));
  const std::uint64_t seed = simulation.seed_of(Simulation::Draw::texture);
  for (const Octave& octave : octaves)
    add_octave(octave, random_bits(seed, octave.spacing), pixels, offset, points);
  const auto rms = static_cast<float>(simulation.texture_rms());
  for (GroundPoint& point : points)
    point = {1 + rms * within_peak(point.brightness), 1 + rms * within_peak(point.gas)};
  return points;
}

}  // namespace centerburst
